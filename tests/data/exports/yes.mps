* oigsat: has a solution exactly if alpha = 2 suffices
* oigsat-json {"format":"oigsat\u0020export","version":1,"encoder":1,"form":"mps","cardinality":null,"alpha":"2","question":{"kind":"sample","sample":[0,1],"agnostic":false,"fractional":false,"acyclic":true,"requir
* oigsat-json e":[[0,0]]},"class":{"points":["x1","x2"],"labels":["1","2","3","4","5","6"],"rows":[[0,1],[0,5],[2,1],[2,3],[4,3],[4,5]]}}
* x1: position 1 (x1) points at (1,2)
* x2: position 1 (x1) points at (3,2)
* x3: position 1 (x1) points at (1,6)
* x4: position 1 (x1) points at (5,6)
* x5: position 1 (x1) points at (3,4)
* x6: position 1 (x1) points at (5,4)
* x7: position 2 (x2) points at (1,2)
* x8: position 2 (x2) points at (1,6)
* x9: position 2 (x2) points at (3,2)
* x10: position 2 (x2) points at (3,4)
* x11: position 2 (x2) points at (5,4)
* x12: position 2 (x2) points at (5,6)
* x13: (1,2) before (1,6)
* x14: (1,2) before (3,2)
* x15: (1,6) before (5,6)
* x16: (3,2) before (3,4)
* x17: (3,4) before (5,4)
* x18: (5,4) before (5,6)
NAME oigsat FREE
ROWS
 N r0
 E r1
 E r2
 E r3
 E r4
 E r5
 E r6
 L r7
 L r8
 L r9
 L r10
 L r11
 L r12
 L r13
 L r14
 L r15
 L r16
 L r17
 L r18
 G r19
 G r20
 G r21
 G r22
 G r23
 G r24
 G r25
 G r26
 G r27
 G r28
 G r29
 G r30
 G r31
 G r32
 G r33
 G r34
 G r35
 G r36
 G r37
COLUMNS
 m 'MARKER' 'INTORG'
 x1 r0 0
 x1 r1 1
 x1 r7 -1
 x1 r25 -1
 x1 r37 1
 x2 r1 1
 x2 r9 -1
 x2 r26 -1
 x3 r2 1
 x3 r8 -1
 x3 r27 -1
 x4 r2 1
 x4 r12 -1
 x4 r28 -1
 x5 r3 1
 x5 r10 -1
 x5 r29 -1
 x6 r3 1
 x6 r11 -1
 x6 r30 -1
 x7 r4 1
 x7 r7 -1
 x7 r31 -1
 x8 r4 1
 x8 r8 -1
 x8 r32 -1
 x9 r5 1
 x9 r9 -1
 x9 r33 -1
 x10 r5 1
 x10 r10 -1
 x10 r34 -1
 x11 r6 1
 x11 r11 -1
 x11 r35 -1
 x12 r6 1
 x12 r12 -1
 x12 r36 -1
 x13 r13 6
 x13 r19 6
 x13 r31 1
 x13 r32 -1
 x14 r14 6
 x14 r20 6
 x14 r25 1
 x14 r26 -1
 x15 r15 6
 x15 r21 6
 x15 r27 1
 x15 r28 -1
 x16 r16 6
 x16 r22 6
 x16 r33 1
 x16 r34 -1
 x17 r17 6
 x17 r23 6
 x17 r29 1
 x17 r30 -1
 x18 r18 6
 x18 r24 6
 x18 r35 1
 x18 r36 -1
 m 'MARKER' 'INTEND'
 x19 r13 1
 x19 r14 1
 x19 r19 1
 x19 r20 1
 x20 r13 -1
 x20 r15 1
 x20 r19 -1
 x20 r21 1
 x21 r14 -1
 x21 r16 1
 x21 r20 -1
 x21 r22 1
 x22 r16 -1
 x22 r17 1
 x22 r22 -1
 x22 r23 1
 x23 r17 -1
 x23 r18 1
 x23 r23 -1
 x23 r24 1
 x24 r15 -1
 x24 r18 -1
 x24 r21 -1
 x24 r24 -1
RHS
 rhs r1 1
 rhs r2 1
 rhs r3 1
 rhs r4 1
 rhs r5 1
 rhs r6 1
 rhs r7 0
 rhs r8 0
 rhs r9 0
 rhs r10 0
 rhs r11 0
 rhs r12 0
 rhs r13 5
 rhs r14 5
 rhs r15 5
 rhs r16 5
 rhs r17 5
 rhs r18 5
 rhs r19 1
 rhs r20 1
 rhs r21 1
 rhs r22 1
 rhs r23 1
 rhs r24 1
 rhs r25 0
 rhs r26 -1
 rhs r27 0
 rhs r28 -1
 rhs r29 0
 rhs r30 -1
 rhs r31 0
 rhs r32 -1
 rhs r33 0
 rhs r34 -1
 rhs r35 0
 rhs r36 -1
 rhs r37 1
BOUNDS
 UP top x1 1
 UP top x2 1
 UP top x3 1
 UP top x4 1
 UP top x5 1
 UP top x6 1
 UP top x7 1
 UP top x8 1
 UP top x9 1
 UP top x10 1
 UP top x11 1
 UP top x12 1
 UP top x13 1
 UP top x14 1
 UP top x15 1
 UP top x16 1
 UP top x17 1
 UP top x18 1
 UP top x19 5
 UP top x20 5
 UP top x21 5
 UP top x22 5
 UP top x23 5
 UP top x24 5
ENDATA
