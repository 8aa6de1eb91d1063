import Oigsat.Search.Ledger
import Oigsat.Theory.Across
/-! The compression bound: layer `j` has the cells with more than `j` vertices, and each layer is oriented. -/
namespace Oigsat
variable {H : Class} {s : Setting} {t : Search H s} {size : Nat}

def fewOnes : Array Nat := tabulate 1024 ones

@[inline] def quickOnes (j : Nat) : Nat := if j < 1024 then fewOnes.getD j 0 else ones j

theorem quickOnes_eq (j : Nat) : quickOnes j = ones j := by
  rw [quickOnes, fewOnes, getD_tabulate]
  split <;> rfl

/-- Whether the first layers of the cell, however many, can also pay for the excess within them. -/
def Cell.affords (cell : Cell) (lost : Vector Nat size) (unit allowed : Nat) : (left j spent within : Nat) → Bool
  | 0, _, _, _ => true
  | left + 1, j, spent, within =>
    let spent := spent + lost[cell.offset + j]?.getD 0
    let within := within + quickOnes j
    spent + unit * min within cell.inner ≤ allowed * (j + 1) && cell.affords lost unit allowed left (j + 1) spent within

theorem Cell.affords_sound {cell : Cell} {lost : Vector Nat size} {unit allowed left j u : Nat}
    (affords : cell.affords lost unit allowed left j (∑ i ∈ List.range j, lost[cell.offset + i]?.getD 0) (harper j))
    (above : j < u) (below : u ≤ j + left) :
    (∑ i ∈ List.range u, lost[cell.offset + i]?.getD 0) + unit * min (harper u) cell.inner ≤ allowed * u := by
  induction left generalizing j with
  | zero => omega
  | succ left ih =>
    simp only [Cell.affords, quickOnes_eq, Bool.and_eq_true, decide_eq_true_eq] at affords
    by_cases last : u = j + 1
    · simpa [last, List.range_succ, harper] using affords.1
    · exact ih (j := j + 1) (by simpa [List.range_succ, harper] using affords.2) (by omega) (by omega)

namespace Node
variable (node : Node t) (k unit : Nat) (shares : Array Nat) (cells : List Cell)

def chargePlace (cells : Array Cell) (c : Context H s) (ledger : Ledger size) (place : Nat × Nat) : Ledger size :=
  let (column, weight) := (c.column place.1, place.2)
  (Buckets.of (fun cell => cell.code - column.getD cell.first 0 * weight) cells).foldl (fun ledger edge => ledger.charge unit k shares edge) ledger

def layersHold : Bool :=
  let size := ∑ cell ∈ cells, cell.most
  let ledger := node.coding.places.foldl (chargePlace k unit shares cells.toArray t.toContext) ⟨.replicate size 0, 0, true⟩
  let allowed := (t.α * unit).floor.toNat
  (0 < unit && ledger.fit && ledger.used = shares.size) &&
    cells.all fun cell => cell.offset + cell.most ≤ size && cell.affords ledger.lost unit allowed cell.most 0 0 0

variable {node k unit shares cells} {R U : List Nat}

theorem foldl_gains {ι σ : Type} {value : σ → Nat} {step : σ → ι → σ} {gain : ι → Nat} {items : List ι}
    (each : ∀ x ∈ items, ∀ state, value state + gain x ≤ value (step state x)) (state : σ) :
    value state + sumOver items gain ≤ value (items.foldl step state) := by
  induction items generalizing state with
  | nil => simp
  | cons x items ih =>
    rw [List.forall_mem_cons] at each
    have := ih each.2 (step state x)
    have := each.1 state
    rw [sum_cons, List.foldl_cons]
    omega

/-- The layers lose at least the surplus at a taken point. -/
theorem Covers.across (covers : node.Covers k R U cells) (inside : ∀ cell ∈ cells, cell.offset + cell.most ≤ size)
    {place : Nat × Nat} (mem : place ∈ node.coding.places) (ledger : Ledger size) :
    let paid := Ledger.paid cells fun cell => (node.part U cell.code).length
    paid ledger.lost + unit * surplus k (H.off (node.taken ++ R) place.1) U ≤
      paid (chargePlace k unit shares cells.toArray t.toContext ledger place).lost := by
  intro paid
  obtain ⟨keys, nodup, found, eq⟩ := group_eq (edgeKey t.toContext place) cells
  have own {h} (hh : h ∈ U) : ∃ cell ∈ cells, cell.code = node.code h ∧ edgeKey t.toContext place cell = node.rowKey place h :=
    have ⟨cell, inside, code⟩ := List.mem_map.1 (covers.has h hh)
    ⟨cell, inside, code, covers.edgeKey_eq mem inside code.symm⟩
  change _ ≤ paid ((Buckets.of (edgeKey t.toContext place) cells.toArray).foldl _ ledger).lost
  rw [foldl_buckets, eq, List.foldl_map, surplus_by_part (node.rowKey place) nodup
    (fun h hh => (found _).2 ((own hh).imp fun _ all => ⟨all.1, all.2.2⟩)) fun _ _ _ _ => rowKey_eq mem, mul_sum]
  refine foldl_gains (value := fun ledger : Ledger size => paid ledger.lost) (fun key _ ledger => ?_) ledger
  obtain ⟨q, layers⟩ := surplus_le_layers (k := k)
    ((covers.separates (node.coding.point_mem mem)).filter (node.rowKey place · = key))
    (cells := (cells.filter (edgeKey t.toContext place · = key)).map (·.code))
    (covers.nodup.sublist (List.filter_sublist.map _)) fun h hh => by
      obtain ⟨cell, inside, code, edge⟩ := own (List.mem_filter.1 hh).1
      exact List.mem_map.2 ⟨cell, List.mem_filter.2 ⟨inside, edge ▸ (List.mem_filter.1 hh).2⟩, code⟩
  refine Nat.le_trans (Nat.add_le_add_left (Nat.mul_le_mul_left _ (Nat.le_sub_of_add_le (Nat.le_trans layers ?_))) _)
    (Ledger.paid_charge (fun cell mem => ⟨covers.most cell mem, inside cell mem⟩) List.filter_sublist.subset q ledger)
  rw [sum_map]
  refine sum_le_sum fun cell _ => ?_
  have := ((List.filter_sublist (l := U) (p := (node.rowKey place · = key))).filter (node.code · = cell.code)).length_le
  simp only [part]
  omega

theorem compression_bound (covers : node.Covers k R U cells) (positive : 0 < k) (holds : node.layersHold k unit shares cells) :
    ((∑ x ∈ node.taken ++ R, surplus k (H.off (node.taken ++ R) x) U : Nat) : Rat) ≤ U.length * t.α := by
  simp only [layersHold, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at holds
  obtain ⟨⟨⟨whole, _⟩, _⟩, each⟩ := holds
  let u (cell : Cell) := (node.part U cell.code).length
  have across := foldl_gains (value := fun ledger : Ledger _ => Ledger.paid cells u ledger.lost)
    (fun place mem => covers.across (unit := unit) (shares := shares) (fun cell mem => (each cell mem).1) (place := place) mem)
    ⟨.replicate _ 0, 0, true⟩
  rw [← mul_sum, ← sum_map (fun place : Nat × Nat => place.1) fun x => surplus k (H.off (node.taken ++ R) x) U,
    node.coding.points] at across
  generalize node.coding.places.foldl _ _ = ledger at across each
  have within : (∑ x ∈ R, surplus k (H.off (node.taken ++ R) x) U) ≤ ∑ cell ∈ cells, min (harper (u cell)) cell.inner := by
    rw [sum_congr (l := R) fun x mem => surplus_by_part (k := k) (key := H.off (node.taken ++ R) x) node.code covers.nodup
      covers.has fun _ _ _ _ => code_eq mem, sum_comm, sum_map]
    exact sum_le_sum fun cell mem => Nat.le_min.2 ⟨within_le_harper (covers.vertices.filter _) positive, covers.inner cell mem⟩
  have afforded : Ledger.paid cells u ledger.lost + unit * (∑ cell ∈ cells, min (harper (u cell)) cell.inner) ≤
      (t.α * unit).floor.toNat * U.length := by
    rw [show U.length = sumOver cells u by simpa using covers.sum_cells fun _ => (1 : Nat), Ledger.paid, mul_sum, mul_sum, ← sum_add]
    refine sum_le_sum fun cell mem => ?_
    by_cases empty : u cell = 0
    · simp [empty, harper]
    · exact Cell.affords_sound (j := 0) (each cell mem).2 (by omega) (by simpa using covers.most cell mem)
  have total : unit * (∑ x ∈ node.taken ++ R, surplus k (H.off (node.taken ++ R) x) U) ≤ (t.α * unit).floor.toNat * U.length := by
    have := Nat.mul_le_mul_left unit within
    rw [sum_append, Nat.mul_add]
    omega
  have allowed : ((t.α * unit).floor.toNat : Rat) ≤ t.α * unit := by
    rw [← Rat.intCast_natCast (Int.toNat _), Int.toNat_of_nonneg (Rat.le_floor_iff.2 (Rat.mul_nonneg t.allows.1 Rat.natCast_nonneg))]
    exact Rat.floor_le _
  refine Rat.le_of_mul_le_mul_left (c := unit) (Rat.le_trans ?_ (Rat.le_trans
    (Rat.mul_le_mul_of_nonneg_right allowed (Rat.natCast_nonneg (a := U.length))) (le_of_eq (by ac_rfl)))) (Rat.natCast_pos.2 whole)
  exact_mod_cast total

/-- A bound for single labels serves lists too. -/
theorem bounds_of_layers {marks sparse : Bool} (plain : s.loss = none) (realizable : s.agnostic = false)
    (unordered : s.style ≠ .ordered) (heads : k = s.listSize ∨ k = 1)
    (holds : node.layersHold k unit shares (node.cells k marks sparse)) : node.Bounds := by
  intro R rest
  have positive : 0 < k := by have := t.sane.listSize; omega
  refine (sparse_of_rows realizable rest.represents fun U subset vertices => ?_).keeps t.sane (t.allows.splits plain unordered)
  refine Rat.le_trans (Rat.natCast_le_natCast.2 (sum_le_sum fun x _ => ?_))
    (compression_bound (covers_cells rest positive vertices subset marks sparse) positive holds)
  rcases heads with rfl | rfl
  · exact Nat.le_refl _
  · exact surplus_le_single t.sane.listSize

end Node
end Oigsat
