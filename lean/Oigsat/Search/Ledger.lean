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

@[inline] def post (ledger : Ledger size) (i amount used : Nat) (fits : Bool) : Ledger size :=
  ⟨add ledger.lost i amount, ledger.used + used, ledger.fit && fits⟩

/-- The members share what is `left`, and the last gets the rest. -/
def chargeLayer (j : Nat) : List Cell → (left : Nat) → Ledger size → Ledger size
  | [], _, ledger => ledger
  | [cell], left, ledger => ledger.post (cell.offset + j) (unit - left) 0 (left ≤ unit)
  | cell :: rest, left, ledger =>
    let share := shares.getD ledger.used 0
    chargeLayer j rest (left - share) (ledger.post (cell.offset + j) (unit - min share left) 1 (share ≤ left))

/-- The same for so many layers of two cells, which is most of the work, in a loop that allocates nothing. -/
def chargePair (one two left : Nat) : (layers : Nat) → Vector Nat size → Nat → Bool → Ledger size
  | 0, lost, used, fit => ⟨lost, used, fit⟩
  | layers + 1, lost, used, fit =>
    let share := shares.getD used 0
    chargePair (one + 1) (two + 1) left layers (add (add lost one (unit - min share left)) two (unit - (left - share))) (used + 1)
      (fit && share ≤ left && left - share ≤ unit)

/-- Layers from `j` on. The members stay the same below layer `steady`. -/
def chargeEdge : (fuel j steady : Nat) → List Cell → Ledger size → Ledger size
  | 0, _, _, _, ledger => ledger
  | fuel + 1, j, steady, edge, ledger =>
    if j < steady then chargeEdge fuel (j + 1) steady edge (chargeLayer unit shares j edge (k * unit) ledger)
    else if edge.countP (j < ·.most) ≤ k then ledger
    else
      let members := keep (j < ·.most) edge
      chargeEdge fuel (j + 1) (members.foldl (min · ·.most) size) members (chargeLayer unit shares j members (k * unit) ledger)

def charge (edge : List Cell) (ledger : Ledger size) : Ledger size :=
  match edge, k with
  | [one, two], 1 => chargePair unit shares one.offset two.offset unit (min one.most two.most) ledger.lost ledger.used ledger.fit
  | [_], _ + 1 => ledger
  | _, _ => chargeEdge unit k shares size 0 0 edge ledger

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

theorem paid_pair {one two : Cell} (first : one ∈ cells) (second : two ∈ cells) (layers j used : Nat) (fit : Bool) (lost : Vector Nat size) :
    paid cells u lost + unit * min layers (min (u one) (u two) - j) ≤
      paid cells u (chargePair unit shares (one.offset + j) (two.offset + j) unit layers lost used fit).lost := by
  induction layers generalizing j used fit lost with
  | zero => simp [chargePair]
  | succ layers ih =>
    refine Nat.le_trans ?_ (ih (j + 1) ..)
    generalize shares.getD used 0 = share
    have a := paid_add fits first lost j (unit - min share unit)
    have b := paid_add fits second (add lost (one.offset + j) (unit - min share unit)) j (unit - (unit - share))
    by_cases both : j < u one ∧ j < u two
    · rw [if_pos both.1] at a
      rw [if_pos both.2] at b
      rw [show min (layers + 1) _ = min layers (min (u one) (u two) - (j + 1)) + 1 by omega, Nat.mul_add]
      omega
    · rw [show min (layers + 1) _ = 0 by omega]
      omega

theorem paid_charge {edge : List Cell} (subset : edge ⊆ cells) (q : Nat) (ledger : Ledger size) :
    paid cells u ledger.lost + unit * ((∑ cell ∈ edge, min (u cell) q) - k * q) ≤ paid cells u (charge unit k shares edge ledger).lost := by
  unfold charge
  split
  next one two =>
    have := (fits one (subset (by simp))).1
    have := (fits two (subset (by simp))).1
    refine Nat.le_trans (Nat.add_le_add_left (Nat.mul_le_mul_left _ ?_) _) (paid_pair fits (subset (by simp)) (subset (by simp)) _ 0 ..)
    simp only [sum_cons, sum_nil]
    omega
  next => rw [Nat.sub_eq_zero_of_le (by simp only [sum_cons, sum_nil, Nat.succ_mul]; omega)]; exact Nat.le_refl _
  next => exact paid_edge fits subset (j := 0) (Nat.le_refl _) q ledger

end Ledger
end Oigsat
