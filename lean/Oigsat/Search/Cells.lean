import Oigsat.Search.Node
/-! A *cell* has the rows with one labelling of the taken points. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s}

/-- A sample makes at most `most` vertices of it, with an excess of at most `inner` among them. -/
structure Cell where
  code : Nat
  first : Nat
  most : Nat
  inner : Nat
  /-- How many vertices the earlier cells have. -/
  offset : Nat

/-- The `k` commonest labels of the rows at a point. No proof depends on the choice. -/
def Context.commonest (c : Context H s) (k : Nat) (rows : List Nat) (x : Nat) : List Nat :=
  let column := c.column x
  let times := rows.foldl (fun times h => let y := column.getD h 0; times.setIfInBounds y (times.getD y 0 + 1)) (Array.replicate H.labels.length 0)
  let rec pick (times : Array Nat) : Nat → List Nat
    | 0 => []
    | k + 1 =>
      let best := Nat.fold times.size (fun y _ best => if times[best]! < times[y] then y else best) 0
      best :: pick (times.setIfInBounds best 0) k
  (pick (s.undefined.elim times (times.setIfInBounds · 0)) (min k times.size)).take k

namespace Node
variable (node : Node t) (k : Nat)

@[inline] def code (h : Nat) : Nat := node.coding.codes.getD h 0

/-- The most that `room` candidates can split off from the rows. -/
def splitOff (rows : List Nat) : Nat :=
  topSum (room := node.room) (all := node.candidates) fun x =>
    let (column, plain) := (t.column x, s.undefined.toList ++ t.commonest k rows x)
    rows.countP fun h => plain.all (column.getD h 0 ≠ ·)

@[inline] def cellOf (sparse : Bool) (counts : List Nat) (patterns first size : Nat) (rows : Unit → List Nat) (offset : Nat) : Cell :=
  let most := min size patterns
  let inner := if most ≤ 1 then 0 else ∑ K ∈ counts, most * (K - k) / K
  let cell := { code := node.code first, first, most, inner, offset : Cell }
  if sparse ∧ inner ≠ 0 then
    let off := node.splitOff k (rows ())
    { cell with inner := min inner off, most := if k = 1 then min most (off + 1) else most }
  else cell

def cell (sparse : Bool) (counts : List Nat) (patterns : Nat) (rows : List Nat) : Nat → Cell :=
  node.cellOf k sparse counts patterns (rows.headD 0) rows.length fun _ => rows

@[specialize] def lay {ι : Type} (cell : ι → Nat → Cell) : List ι → Nat → List Cell
  | [], _ => []
  | rows :: rest, offset => let first := cell rows offset; first :: lay cell rest (offset + first.most)

def isDefined (marks : Bool) (h : Nat) : Bool :=
  !marks || s.undefined.all fun mark => node.taken.all (t.label h · ≠ mark)

/-- With `marks`, a row that is undefined at a taken point is in no cell. -/
def cells (marks sparse : Bool) : List Cell :=
  let counts := node.labelCounts
  let (patterns, groups) := (product counts, Buckets.of node.code node.live.rows)
  lay (fun i => node.cellOf k sparse counts patterns (groups.items.getD i 0) (chainLength groups.next i) fun _ => groups.chain i)
    (keep (fun i => node.isDefined marks (groups.items.getD i 0)) groups.firsts) 0

/-- The same, with the rows of each cell listed. -/
theorem cells_eq (marks sparse : Bool) : node.cells k marks sparse = lay (node.cell k sparse node.labelCounts (product node.labelCounts))
    ((group node.code node.live.rows.toList).filter fun rows => node.isDefined marks (rows.headD 0)) 0 := by
  have spec := @length_chain _ _ _ _ node.code node.live.rows.toList
  simp only [cells, keep_eq, group, buckets, Array.toArray_toList] at spec ⊢
  generalize Buckets.of node.code node.live.rows = groups at spec
  generalize groups.firsts = firsts at spec
  suffices ∀ offset, lay _ _ offset = lay _ _ offset from this 0
  induction firsts with
  | nil => exact fun _ => rfl
  | cons i firsts ih =>
    have head : groups.items.getD i 0 = (groups.chain i).headD 0 := by simp [(spec (.head _)).2]
    intro offset
    simp only [List.map_cons, List.filter_cons, head]
    split <;> simp only [lay, ih fun mem => spec (.tail _ mem), head, (spec (.head _)).1, cell]

def part (U : List Nat) (code : Nat) : List Nat := U.filter (node.code · = code)

/-- The cells describe the vertices `U` of the sample with the further points `R`. -/
structure Covers (R U : List Nat) (cells : List Cell) : Prop where
  vertices : Vertices H s (node.taken ++ R) U
  nodup : (cells.map (·.code)).Nodup
  has : ∀ h ∈ U, node.code h ∈ cells.map (·.code)
  first : ∀ cell ∈ cells, node.code cell.first = cell.code
  most : ∀ cell ∈ cells, (node.part U cell.code).length ≤ cell.most
  inner : ∀ cell ∈ cells, (∑ x ∈ R, surplus k (H.off (node.taken ++ R) x) (node.part U cell.code)) ≤ cell.inner

variable {node k} {R U : List Nat}

theorem oneCell_part (U : List Nat) (code : Nat) : OneCell H node.taken (node.part U code) := fun h a g b =>
  node.coding.faithful h g ((of_decide_eq_true (List.mem_filter.1 a).2).trans (of_decide_eq_true (List.mem_filter.1 b).2).symm)

theorem cell_spec (rest : node.Rest R) (positive : 0 < k) (vertices : Vertices H s (node.taken ++ R) U)
    (one : OneCell H node.taken U) {rows : List Nat} (subset : U ⊆ rows) (sparse : Bool) (offset : Nat) :
    let cell := node.cell k sparse node.labelCounts (product node.labelCounts) rows offset
    U.length ≤ cell.most ∧ (∑ x ∈ R, surplus k (H.off (node.taken ++ R) x) U) ≤ cell.inner := by
  have most : U.length ≤ min rows.length (product node.labelCounts) :=
    Nat.le_min.2 ⟨vertices.nodup.length_le_of_subset subset, length_le_product t.sane rest.further vertices one⟩
  simp only [cell, cellOf]
  generalize min rows.length _ = size at most
  have even : (∑ x ∈ R, surplus k (H.off (node.taken ++ R) x) U) ≤
      if size ≤ 1 then 0 else ∑ K ∈ node.labelCounts, size * (K - k) / K := by
    split
    · refine Nat.le_trans (within_le_harper vertices positive) ?_
      rcases Nat.le_one_iff_eq_zero_or_eq_one.1 (Nat.le_trans most ‹_›) with eq | eq <;> simp [eq, harper, ones]
    · exact within_le_even rest.further vertices positive most
  generalize (if size ≤ 1 then 0 else _) = inner at even
  have few (x : Nat) : (t.commonest k rows x).length ≤ k := List.length_take_le ..
  have off : (∑ x ∈ R.eraseDups, U.countP (H.label · x ∉ t.commonest k rows x)) ≤ node.splitOff k rows := by
    have part : R.eraseDups ⊆ R := fun _ => List.mem_eraseDups.1
    refine Nat.le_trans (sum_le_sum fun x mem => ?_) (sum_le_topSum (nodup_eraseDups R) (part.trans rest.subset)
      (Nat.le_trans ((nodup_eraseDups R).length_le_of_subset part) rest.further.few))
    simp only [List.countP_eq_length_filter, Context.column, t.copied]
    refine (nodup_filter _ vertices.nodup).length_le_of_subset fun h hh => ?_
    obtain ⟨inside, odd⟩ := List.mem_filter.1 hh
    refine List.mem_filter.2 ⟨subset inside, List.all_eq_true.2 fun y plain => ?_⟩
    rw [decide_eq_true_eq]
    intro eq
    exact (List.mem_append.1 (eq ▸ plain)).elim
      (fun mark => (mem_labels.1 (vertices.defined h inside x (List.mem_append_right _ (part mem)))).2 (Option.mem_toList.1 mark).symm)
      (by simpa using odd)
  split
  · refine ⟨?_, Nat.le_min.2 ⟨even, Nat.le_trans (within_le_split_off vertices positive few) off⟩⟩
    dsimp only
    split
    next single =>
      exact Nat.le_min.2 ⟨most, Nat.le_trans (length_le_split_off vertices one fun x => single ▸ few x) (Nat.succ_le_succ off)⟩
    next => exact most
  · exact ⟨most, even⟩

theorem covers_cells (rest : node.Rest R) (positive : 0 < k) (vertices : Vertices H s (node.taken ++ R) U)
    (subset : U ⊆ node.live.rows.toList) (marks sparse : Bool) : node.Covers k R U (node.cells k marks sparse) := by
  let rows (code : Nat) := node.part node.live.rows.toList code
  let make := node.cell k sparse node.labelCounts (product node.labelCounts)
  have named (rows : List Nat) (offset : Nat) :
      (make rows offset).first = rows.headD 0 ∧ (make rows offset).code = node.code (rows.headD 0) := by
    simp only [make, cell, cellOf]; split <;> split <;> exact ⟨rfl, rfl⟩
  obtain ⟨keys, nodup, has, head, eq⟩ : ∃ keys : List Nat, keys.Nodup ∧ (∀ h ∈ U, node.code h ∈ keys) ∧
      (∀ key ∈ keys, node.code ((rows key).headD 0) = key) ∧ node.cells k marks sparse = lay make (keys.map rows) 0 := by
    obtain ⟨keys, nodup, mem, eq⟩ := group_eq node.code node.live.rows.toList
    have has (h) (hh : h ∈ U) := (mem _).2 ⟨h, subset hh, rfl⟩
    have head (key) (hk : key ∈ keys) : node.code ((rows key).headD 0) = key := by
      obtain ⟨h, hh, own⟩ := (mem key).1 hk
      have some : 0 < (rows key).length := List.length_filter_pos_iff.2 ⟨h, hh, decide_eq_true own⟩
      rw [List.headD_eq_getD]
      exact of_decide_eq_true (List.mem_filter.1 (getD_mem some 0)).2
    rw [cells_eq, eq, List.filter_map]
    refine ⟨_, nodup_filter _ nodup, fun h hh => List.mem_filter.2 ⟨has h hh, ?_⟩, fun key hk => head key (List.mem_filter.1 hk).1, rfl⟩
    refine Bool.or_eq_true_iff.2 (.inr ((Option.all_eq_true ..).2 fun mark eq => List.all_eq_true.2 fun x hx => ?_))
    rw [decide_eq_true_eq]
    intro own
    rw [t.label_eq] at own
    have own := (node.coding.faithful _ h (head _ (has h hh)) x hx).symm.trans own
    exact (mem_labels.1 (vertices.defined h hh x (List.mem_append_left _ hx))).2 (own ▸ eq.symm)
  have laid (offset : Nat) : (lay make (keys.map rows) offset).map (·.code) = keys ∧
      ∀ cell ∈ lay make (keys.map rows) offset, ∃ offset, cell = make (rows cell.code) offset := by
    clear nodup has eq
    induction keys generalizing offset with
    | nil => simp [lay]
    | cons key keys ih =>
      rw [List.forall_mem_cons] at head
      simp only [List.map_cons, lay, List.forall_mem_cons, (ih head.2 _).1, (named ..).2, head.1, true_and]
      exact ⟨⟨_, rfl⟩, (ih head.2 _).2⟩
  have spec (cell) (mem : cell ∈ lay make (keys.map rows) 0) : node.code cell.first = cell.code ∧
      (node.part U cell.code).length ≤ cell.most ∧
      (∑ x ∈ R, surplus k (H.off (node.taken ++ R) x) (node.part U cell.code)) ≤ cell.inner := by
    obtain ⟨offset, eq⟩ := (laid 0).2 cell mem
    have := cell_spec rest positive (vertices.filter _) (oneCell_part U cell.code) (rows := rows cell.code)
      (List.filter_subset _ subset) sparse offset
    exact ⟨by rw [eq, (named ..).1, (named ..).2], by simpa only [make, ← eq, part] using this⟩
  rw [eq]
  exact ⟨vertices, (laid 0).1.symm ▸ nodup, (laid 0).1.symm ▸ has, fun c mem => (spec c mem).1,
    fun c mem => (spec c mem).2.1, fun c mem => (spec c mem).2.2⟩

/-- Cells with one key at a place form an edge there. -/
@[inline] def edgeKey (c : Context H s) (place : Nat × Nat) (cell : Cell) : Nat :=
  cell.code - c.label cell.first place.1 * place.2

variable (node) in
def rowKey (place : Nat × Nat) (h : Nat) : Nat := node.code h - H.label h place.1 * place.2

variable {cells : List Cell} {place : Nat × Nat} {h g x : Nat}

theorem rowKey_eq (mem : place ∈ node.coding.places)
    (edge : H.off (node.taken ++ R) place.1 h = H.off (node.taken ++ R) place.1 g) : node.rowKey place h = node.rowKey place g :=
  node.coding.edge mem fun x hx => off_eq_iff.1 edge x (by
    rw [List.erase_append_left _ (node.coding.point_mem mem)]; exact List.mem_append_left _ hx)

/-- An edge at a further point stays in its cell. -/
theorem code_eq (mem : x ∈ R) (edge : H.off (node.taken ++ R) x h = H.off (node.taken ++ R) x g) : node.code h = node.code g :=
  node.coding.agree fun z hz => off_eq_iff.1 edge z (List.count_pos_iff.1 (by
    have := List.count_pos_iff.2 hz
    have := List.count_pos_iff.2 mem
    rw [List.count_erase, List.count_append]
    split
    next own => rw [beq_iff_eq] at own; subst own; omega
    next => omega))

namespace Covers
variable (covers : node.Covers k R U cells)
include covers

theorem edgeKey_eq (mem : place ∈ node.coding.places) {cell : Cell} (inside : cell ∈ cells) (own : node.code h = cell.code) :
    edgeKey t.toContext place cell = node.rowKey place h := by
  rw [edgeKey, rowKey, t.label_eq, own,
    node.coding.faithful cell.first h ((covers.first cell inside).trans own.symm) _ (node.coding.point_mem mem)]

/-- An edge at a taken point meets a cell at most once. -/
theorem separates (mem : x ∈ node.taken) : Separates (H.off (node.taken ++ R) x) node.code U :=
  ⟨covers.vertices.nodup, fun h a g b edge cell => (covers.vertices.separates x).2 h a g b edge (node.coding.faithful h g cell x mem)⟩

theorem sum_cells {ν : Type} [Add ν] [Mul ν] [Zero ν] [LE ν] [Amount ν] (f : Nat → ν) :
    sumOver U f = ∑ cell ∈ cells, sumOver (node.part U cell.code) f := by
  rw [sum_by_key node.code covers.nodup covers.has, sum_map]; rfl

end Covers
end Node
end Oigsat
