import Oigsat.Search.Cells
/-! What each layer of each cell loses when the layers are oriented by given shares. -/
namespace Oigsat

/-- Layer `j` of a cell is entry `offset + j`. No proof depends on whether the shares `fit`. -/
structure Ledger (size : Nat) where
  lost : Vector Nat size
  used : Nat
  fit : Bool

namespace Ledger
variable {size : Nat} (unit k : Nat) (shares : Array Nat)

@[inline] def add (lost : Vector Nat size) (i amount : Nat) : Vector Nat size :=
  if inside : i < size then lost.set i (lost[i] + amount) else lost

/-- It is not inlined, so that the ledger is updated in place. -/
@[noinline] def post (ledger : Ledger size) (i amount used : Nat) (fits : Bool) : Ledger size :=
  match ledger with
  | ⟨lost, before, fit⟩ => ⟨add lost i amount, before + used, fit && fits⟩

/-- The members share what is `left`, and the last gets the rest. -/
def chargeLayer (j : Nat) : List Cell → (left : Nat) → Ledger size → Ledger size
  | [], _, ledger => ledger
  | [cell], left, ledger => ledger.post (cell.offset + j) (unit - left) 0 (left ≤ unit)
  | cell :: rest, left, ledger =>
    let share := shares.getD ledger.used 0
    chargeLayer j rest (left - share) (ledger.post (cell.offset + j) (unit - min share left) 1 (share ≤ left))

/-- Layers from `j` on. The members stay the same below layer `steady`. -/
def chargeEdge : (fuel j steady : Nat) → List Cell → Ledger size → Ledger size
  | 0, _, _, _, ledger => ledger
  | fuel + 1, j, steady, edge, ledger =>
    if j < steady then chargeEdge fuel (j + 1) steady edge (chargeLayer unit shares j edge (k * unit) ledger)
    else if edge.countP (j < ·.most) ≤ k then ledger
    else
      let members := keep (j < ·.most) edge
      chargeEdge fuel (j + 1) (members.foldl (min · ·.most) size) members (chargeLayer unit shares j members (k * unit) ledger)

/-- What the first `u cell` layers of the cells lose. -/
def paid (cells : List Cell) (u : Cell → Nat) (lost : Vector Nat size) : Nat :=
  ∑ cell ∈ cells, ∑ j ∈ List.range (u cell), lost[cell.offset + j]?.getD 0

variable {unit k shares} {cells : List Cell} {u : Cell → Nat}
  (fits : ∀ cell ∈ cells, u cell ≤ cell.most ∧ cell.offset + cell.most ≤ size)
include fits

theorem paid_add {cell : Cell} (mem : cell ∈ cells) (lost : Vector Nat size) (j amount : Nat) :
    paid cells u lost + (if j < u cell then amount else 0) ≤ paid cells u (add lost (cell.offset + j) amount) := by
  have entry (i : Nat) : (add lost (cell.offset + j) amount)[i]?.getD 0 =
      lost[i]?.getD 0 + if cell.offset + j = i ∧ i < size then amount else 0 := by
    by_cases inside : i < size
    · by_cases own : cell.offset + j = i
      · simp [add, own, inside]
      · rw [add]; split <;> simp [own]
    · simp [inside]
  simp only [paid, entry, sum_add]
  refine Nat.add_le_add_left ?_ _
  split
  next below =>
    have := fits cell mem
    exact Nat.le_trans (Nat.le_trans (Nat.le_of_eq (if_pos ⟨rfl, by omega⟩).symm)
      (le_sum (List.mem_range.2 below) fun i => if cell.offset + j = cell.offset + i ∧ cell.offset + i < size then amount else 0))
      (le_sum mem fun other => ∑ i ∈ List.range (u other),
        if cell.offset + j = other.offset + i ∧ other.offset + i < size then amount else 0)
  next => exact Nat.zero_le _

theorem paid_layer {members : List Cell} (subset : members ⊆ cells) (j left : Nat) (ledger : Ledger size) :
    paid cells u ledger.lost + (unit * members.countP (j < u ·) - left) ≤ paid cells u (chargeLayer unit shares j members left ledger).lost := by
  fun_induction chargeLayer unit shares j members left ledger with
  | case1 => simp
  | case2 cell left ledger =>
    have := paid_add fits (subset (.head _)) ledger.lost j (unit - left)
    by_cases below : j < u cell <;> simpa [below, post] using this
  | case3 cell rest left ledger _ share ih =>
    have first := paid_add fits (subset (.head _)) ledger.lost j (unit - min share left)
    have := ih fun _ mem => subset (.tail _ mem)
    by_cases below : j < u cell <;>
      simp only [List.countP_cons, below, decide_true, decide_false, if_true, if_false, Nat.mul_add, Bool.false_eq_true, post] at first this ⊢ <;>
      omega

theorem paid_edge {edge : List Cell} (subset : edge ⊆ cells) {fuel j steady : Nat} (enough : size ≤ fuel + j) (q : Nat)
    (ledger : Ledger size) :
    paid cells u ledger.lost + unit * ((∑ cell ∈ edge, (min (u cell) q - j)) - k * (q - j)) ≤
      paid cells u (chargeEdge unit k shares fuel j steady edge ledger).lost := by
  induction fuel generalizing j steady edge ledger with
  | zero =>
    rw [sum_eq_zero fun cell mem => by have := fits cell (subset mem); omega]
    simp [chargeEdge]
  | succ fuel ih =>
    have step {members : List Cell} (subset : members ⊆ cells) (steady : Nat) :
        paid cells u ledger.lost + unit * ((∑ cell ∈ members, (min (u cell) q - j)) - k * (q - j)) ≤
          paid cells u (chargeEdge unit k shares fuel (j + 1) steady members (chargeLayer unit shares j members (k * unit) ledger)).lost := by
      refine Nat.le_trans ?_ (ih subset (by omega) _)
      refine Nat.le_trans ?_ (Nat.add_le_add_right (paid_layer fits subset ..) _)
      rw [Nat.mul_comm k unit, ← Nat.mul_sub, Nat.add_assoc, ← Nat.mul_add]
      refine Nat.add_le_add_left (Nat.mul_le_mul_left _ ?_) _
      by_cases below : j < q
      · have : (∑ cell ∈ members, (min (u cell) q - j)) =
            members.countP (j < u ·) + ∑ cell ∈ members, (min (u cell) q - (j + 1)) := by
          rw [countP_eq_sum, ← sum_add]
          exact sum_congr fun cell _ => by simp only [decide_eq_true_eq]; split <;> omega
        rw [this, show q - j = q - (j + 1) + 1 by omega, Nat.mul_add]
        omega
      · rw [sum_eq_zero (by omega)]; omega
    rw [chargeEdge]
    split
    · exact step subset _
    have only : (∑ cell ∈ edge, (min (u cell) q - j)) = ∑ cell ∈ edge.filter (j < ·.most), (min (u cell) q - j) := by
      rw [sum_filter]
      exact sum_congr fun cell mem => by have := fits cell (subset mem); simp only [decide_eq_true_eq]; split <;> omega
    simp only [keep_eq, only, List.countP_eq_length_filter]
    split
    next few =>
      have := sum_le_sum (l := edge.filter (j < ·.most)) (f := fun cell => min (u cell) q - j) (g := fun _ => q - j) (by omega)
      rw [sum_const] at this
      simp [Nat.sub_eq_zero_of_le (Nat.le_trans this (Nat.mul_le_mul_right _ few))]
    next => exact step (List.filter_sublist.subset.trans subset) _

end Ledger
end Oigsat
