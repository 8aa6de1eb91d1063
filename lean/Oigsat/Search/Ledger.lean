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

/-- The members share what is `left`, and the last gets the rest. -/
def chargeLayer (j : Nat) : List Cell → Nat → Vector Nat size → Nat → Bool → Ledger size
  | [], _, lost, used, fit => ⟨lost, used, fit⟩
  | [cell], left, lost, used, fit => ⟨add lost (cell.offset + j) (unit - left), used, fit && left ≤ unit⟩
  | cell :: rest, left, lost, used, fit =>
    let share := shares.getD used 0
    chargeLayer j rest (left - share) (add lost (cell.offset + j) (unit - min share left)) (used + 1) (fit && share ≤ left)

def chargeEdge : Nat → Nat → List Cell → Ledger size → Ledger size
  | 0, _, _, ledger => ledger
  | fuel + 1, j, edge, ledger =>
    let members := keep (j < ·.most) edge
    if members.length ≤ k then ledger
    else chargeEdge fuel (j + 1) members (chargeLayer unit shares j members (k * unit) ledger.lost ledger.used ledger.fit)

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

theorem paid_layer {members : List Cell} (subset : members ⊆ cells) (j left used : Nat) (fit : Bool) (lost : Vector Nat size) :
    paid cells u lost + (unit * members.countP (j < u ·) - left) ≤
      paid cells u (chargeLayer unit shares j members left lost used fit).lost := by
  fun_induction chargeLayer unit shares j members left lost used fit with
  | case1 => simp
  | case2 cell left lost =>
    have := paid_add fits (subset (.head _)) lost j (unit - left)
    by_cases below : j < u cell <;> simpa [below] using this
  | case3 cell rest left lost used fit _ share ih =>
    have first := paid_add fits (subset (.head _)) lost j (unit - min share left)
    have := ih fun _ mem => subset (.tail _ mem)
    by_cases below : j < u cell <;>
      simp only [List.countP_cons, below, decide_true, decide_false, if_true, if_false, Nat.mul_add, Bool.false_eq_true] at first ⊢ <;>
      omega

theorem paid_edge {edge : List Cell} (subset : edge ⊆ cells) {fuel j : Nat} (enough : size ≤ fuel + j) (q : Nat)
    (ledger : Ledger size) :
    paid cells u ledger.lost + unit * ((∑ cell ∈ edge, (min (u cell) q - j)) - k * (q - j)) ≤
      paid cells u (chargeEdge unit k shares fuel j edge ledger).lost := by
  induction fuel generalizing j edge ledger with
  | zero =>
    rw [sum_eq_zero fun cell mem => by have := fits cell (subset mem); omega]
    simp [chargeEdge]
  | succ fuel ih =>
    have only : (∑ cell ∈ edge, (min (u cell) q - j)) = ∑ cell ∈ edge.filter (j < ·.most), (min (u cell) q - j) := by
      rw [sum_filter]
      exact sum_congr fun cell mem => by have := fits cell (subset mem); simp only [decide_eq_true_eq]; split <;> omega
    have subset : edge.filter (j < ·.most) ⊆ cells := List.filter_sublist.subset.trans subset
    simp only [chargeEdge, keep_eq, only]
    generalize edge.filter _ = members at subset
    split
    next few =>
      have := sum_le_sum (l := members) (f := fun cell => min (u cell) q - j) (g := fun _ => q - j) (by omega)
      rw [sum_const] at this
      simp [Nat.sub_eq_zero_of_le (Nat.le_trans this (Nat.mul_le_mul_right _ few))]
    next =>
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

end Ledger
end Oigsat
