\ oigsat: has a solution exactly if alpha = 2 suffices
\ oigsat-json {"format":"oigsat\u0020export","version":1,"encoder":1,"form":"lp","cardinality":null,"alpha":"2","question":{"kind":"sample","sample":[0,1],"agnostic":false,"fractional":false,"acyclic":true,"require
\ oigsat-json ":[[0,0]]},"class":{"points":["x1","x2"],"labels":["1","2","3","4","5","6"],"rows":[[0,1],[0,5],[2,1],[2,3],[4,3],[4,5]]}}
\ x1: position 1 (x1) points at (1,2)
\ x2: position 1 (x1) points at (3,2)
\ x3: position 1 (x1) points at (1,6)
\ x4: position 1 (x1) points at (5,6)
\ x5: position 1 (x1) points at (3,4)
\ x6: position 1 (x1) points at (5,4)
\ x7: position 2 (x2) points at (1,2)
\ x8: position 2 (x2) points at (1,6)
\ x9: position 2 (x2) points at (3,2)
\ x10: position 2 (x2) points at (3,4)
\ x11: position 2 (x2) points at (5,4)
\ x12: position 2 (x2) points at (5,6)
\ x13: (1,2) before (1,6)
\ x14: (1,2) before (3,2)
\ x15: (1,6) before (5,6)
\ x16: (3,2) before (3,4)
\ x17: (3,4) before (5,4)
\ x18: (5,4) before (5,6)
Minimize
 cost: + 0 x1
Subject To
 r1: + 1 x1 + 1 x2 = 1
 r2: + 1 x3 + 1 x4 = 1
 r3: + 1 x5 + 1 x6 = 1
 r4: + 1 x7 + 1 x8 = 1
 r5: + 1 x9 + 1 x10 = 1
 r6: + 1 x11 + 1 x12 = 1
 r7: - 1 x1 - 1 x7 <= 0
 r8: - 1 x3 - 1 x8 <= 0
 r9: - 1 x2 - 1 x9 <= 0
 r10: - 1 x5 - 1 x10 <= 0
 r11: - 1 x6 - 1 x11 <= 0
 r12: - 1 x4 - 1 x12 <= 0
 r13: + 6 x13 + 1 x19 - 1 x20 <= 5
 r14: + 6 x14 + 1 x19 - 1 x21 <= 5
 r15: + 6 x15 + 1 x20 - 1 x24 <= 5
 r16: + 6 x16 + 1 x21 - 1 x22 <= 5
 r17: + 6 x17 + 1 x22 - 1 x23 <= 5
 r18: + 6 x18 + 1 x23 - 1 x24 <= 5
 r19: + 6 x13 + 1 x19 - 1 x20 >= 1
 r20: + 6 x14 + 1 x19 - 1 x21 >= 1
 r21: + 6 x15 + 1 x20 - 1 x24 >= 1
 r22: + 6 x16 + 1 x21 - 1 x22 >= 1
 r23: + 6 x17 + 1 x22 - 1 x23 >= 1
 r24: + 6 x18 + 1 x23 - 1 x24 >= 1
 r25: - 1 x1 + 1 x14 >= 0
 r26: - 1 x2 - 1 x14 >= -1
 r27: - 1 x3 + 1 x15 >= 0
 r28: - 1 x4 - 1 x15 >= -1
 r29: - 1 x5 + 1 x17 >= 0
 r30: - 1 x6 - 1 x17 >= -1
 r31: - 1 x7 + 1 x13 >= 0
 r32: - 1 x8 - 1 x13 >= -1
 r33: - 1 x9 + 1 x16 >= 0
 r34: - 1 x10 - 1 x16 >= -1
 r35: - 1 x11 + 1 x18 >= 0
 r36: - 1 x12 - 1 x18 >= -1
 r37: + 1 x1 >= 1
Bounds
 0 <= x19 <= 5
 0 <= x20 <= 5
 0 <= x21 <= 5
 0 <= x22 <= 5
 0 <= x23 <= 5
 0 <= x24 <= 5
Binaries
 x1
 x2
 x3
 x4
 x5
 x6
 x7
 x8
 x9
 x10
 x11
 x12
 x13
 x14
 x15
 x16
 x17
 x18
End
