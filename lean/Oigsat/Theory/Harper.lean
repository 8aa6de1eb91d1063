import Oigsat.Theory.Rows
/-! Harper's inequality: `u` labellings have an excess of at most `harper u`, whatever the labels. -/
namespace Oigsat

def ones (n : Nat) : Nat := if n = 0 then 0 else n % 2 + ones (n / 2)

/-- The number of ones in the binary numerals below `u`. -/
def harper : Nat → Nat
  | 0 => 0
  | u + 1 => harper u + ones u

theorem harper_halves (n : Nat) : harper n = harper (n / 2) + harper ((n + 1) / 2) + n / 2 := by
  induction n with
  | zero => rfl
  | succ n ih =>
    have : ones n = n % 2 + ones (n / 2) := by
      by_cases zero : n = 0
      · simp [zero]
      · rw [ones, if_neg zero]
    rw [show (n + 1 + 1) / 2 = n / 2 + 1 by omega, harper, harper]
    omega

theorem harper_superadditive (a b : Nat) : harper a + harper b + min a b ≤ harper (a + b) := by
  by_cases trivial : a = 0 ∨ b = 0
  · rcases trivial with rfl | rfl <;> simp [harper]
  have := harper_superadditive (a / 2) ((b + 1) / 2)
  have := harper_superadditive ((a + 1) / 2) (b / 2)
  have : harper (a / 2 + (b + 1) / 2) + harper ((a + 1) / 2 + b / 2) =
      harper ((a + b) / 2) + harper ((a + b + 1) / 2) := by
    by_cases odd : a % 2 = 1
    · congr 2 <;> omega
    · rw [Nat.add_comm]; congr 2 <;> omega
  have := harper_halves a
  have := harper_halves b
  have := harper_halves (a + b)
  omega
termination_by a + b

variable {H : Class} {s : Setting} {S U : List Nat}

/-- The vertices with one label add at most one to each edge of the others. -/
theorem surplus_split {key : Nat → List Nat} {label : Nat → Nat} (apart : Separates key label U) (y : Nat) :
    surplus 1 key U ≤ surplus 1 key (U.filter (label · ≠ y)) +
      min (U.filter (label · = y)).length (U.filter (label · ≠ y)).length := by
  obtain ⟨keys, nodup, covers⟩ := exists_keys key U
  have within (p : Nat → Bool) : ∀ v ∈ U.filter p, key v ∈ keys := by grind
  have each (e : List Nat) : ((U.filter (label · = y)).filter (key · = e)).length ≤ 1 ∧
      (U.filter (key · = e)).length = ((U.filter (label · = y)).filter (key · = e)).length +
        ((U.filter (label · ≠ y)).filter (key · = e)).length := by
    refine ⟨(apart.filter _).edge_le (used := [y]) (by simp) e, ?_⟩
    rw [List.length_eq_countP_add_countP (label · = y)]
    simp [List.countP_eq_length_filter, Bool.and_comm]
  rw [← Nat.add_min_add_left, Nat.le_min, surplus_eq nodup covers, surplus_eq nodup (within _),
    length_by_key key nodup (within _), length_by_key key nodup (within (label · ≠ y)), ← sum_add, ← sum_add]
  constructor <;> exact sum_le_sum fun e _ => by have := each e; omega

theorem harper_inequality (vertices : Vertices H s S U) {points : List Nat} (nodup : points.Nodup) :
    (∑ x ∈ points, surplus 1 (H.off S x) U) ≤ harper U.length := by
  induction size : U.length using Nat.strongRecOn generalizing U with
  | _ _ ih =>
    subst size
    by_cases varies : ∃ x ∈ S, ∃ h ∈ U, ∃ g ∈ U, H.label g x ≠ H.label h x
    case neg =>
      rw [sum_eq_zero fun x _ => surplus_eq_zero Nat.one_pos
        ⟨vertices.nodup, fun h a g b _ _ => vertices.apart h a g b (by grind)⟩]
      exact Nat.zero_le _
    obtain ⟨x, mem, h, hh, g, hg, differ⟩ := varies
    let same := U.filter (H.label · x = H.label h x)
    let rest := U.filter (H.label · x ≠ H.label h x)
    have sizes : U.length = same.length + rest.length := by
      simpa [same, rest, List.countP_eq_length_filter] using
        List.length_eq_countP_add_countP (H.label · x = H.label h x) (l := U)
    have : 0 < same.length := List.length_pos_of_mem (a := h) (by simpa [same])
    have : 0 < rest.length := List.length_pos_of_mem (a := g) (by simp [rest, hg, differ])
    have each : ∀ z ∈ points, surplus 1 (H.off S z) U ≤ surplus 1 (H.off S z) same +
        surplus 1 (H.off S z) rest + if x = z then min same.length rest.length else 0 := by
      intro z _
      split
      next own =>
        subst own
        have := surplus_split (vertices.separates x) (H.label h x)
        simp only [same, rest]
        omega
      next other =>
        rw [surplus_by_part (parts := [true, false]) (fun g => decide (H.label g x = H.label h x)) (by simp)
          (by simp [Decidable.em]) fun a _ b _ edge => by rw [label_eq_of_off edge mem other]]
        simp [same, rest]
    have split : (∑ z ∈ points, if x = z then min same.length rest.length else 0) ≤ min same.length rest.length := by
      by_cases has : x ∈ points
      · rw [sum_single nodup has fun _ => min same.length rest.length]; omega
      · rw [sum_eq_zero (by grind)]; omega
    have total := sum_le_sum each
    rw [sum_add, sum_add] at total
    have := ih same.length (by omega) (U := same) (vertices.filter _) rfl
    have := ih rest.length (by omega) (U := rest) (vertices.filter _) rfl
    have := harper_superadditive same.length rest.length
    rw [sizes]
    omega

end Oigsat
