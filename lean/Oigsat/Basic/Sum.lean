import Oigsat.Spec
/-! Finite sums, of whole numbers and of fractions alike. -/
namespace Oigsat

/-- What the lemmas here need of a type of numbers. -/
class Amount (ν : Type) [Add ν] [Mul ν] [Zero ν] [LE ν] : Prop where
  add_comm : ∀ a b : ν, a + b = b + a
  add_assoc : ∀ a b c : ν, a + b + c = a + (b + c)
  zero_add : ∀ a : ν, 0 + a = a
  mul_add : ∀ a b c : ν, a * (b + c) = a * b + a * c
  mul_zero : ∀ a : ν, a * 0 = 0
  le_refl : ∀ a : ν, a ≤ a
  add_le_add : ∀ {a b c d : ν}, a ≤ b → c ≤ d → a + c ≤ b + d

instance : Amount Nat := by constructor <;> grind
instance : Amount Rat := by constructor <;> grind

instance : Std.Associative (α := Rat) (· * ·) := ⟨Rat.mul_assoc⟩
instance : Std.Commutative (α := Rat) (· * ·) := ⟨Rat.mul_comm⟩

variable {ι κ ν : Type} {l m : List ι}

@[simp] theorem sum_nil [Add ν] [Zero ν] (f : ι → ν) : sumOver [] f = 0 := rfl

@[simp] theorem sum_map [Add ν] [Zero ν] (g : ι → κ) (f : κ → ν) :
    sumOver (l.map g) f = ∑ x ∈ l, f (g x) := by
  simp [sumOver, List.foldl_map]

section
variable [Add ν] [Mul ν] [Zero ν] [LE ν] [Amount ν] {f g : ι → ν}

@[simp] theorem sum_cons (x : ι) (f : ι → ν) : sumOver (x :: l) f = f x + sumOver l f := by
  have shift (a b : ν) : l.foldl (fun t x => t + f x) (a + b) = a + l.foldl (fun t x => t + f x) b := by
    induction l generalizing b with
    | nil => rfl
    | cons y l ih => simp [Amount.add_assoc, ih]
  simp only [sumOver, List.foldl_cons]
  rw [Amount.add_comm, shift]

@[simp] theorem sum_append (f : ι → ν) : sumOver (l ++ m) f = sumOver l f + sumOver m f := by
  induction l <;> simp [Amount.zero_add, Amount.add_assoc, *]

theorem sum_congr (same : ∀ x ∈ l, f x = g x) : sumOver l f = sumOver l g := by
  induction l <;> simp_all

theorem sum_le_sum (below : ∀ x ∈ l, f x ≤ g x) : sumOver l f ≤ sumOver l g := by
  induction l with
  | nil => exact Amount.le_refl _
  | cons x l ih => simp at below ⊢; exact Amount.add_le_add below.1 (ih below.2)

theorem sum_eq_zero (zero : ∀ x ∈ l, f x = 0) : sumOver l f = 0 := by
  induction l <;> simp_all [Amount.zero_add]

@[simp] theorem sum_zero : (∑ _x ∈ l, (0 : ν)) = 0 := sum_eq_zero fun _ _ => rfl

theorem sum_nonneg (above : ∀ x ∈ l, 0 ≤ f x) : 0 ≤ sumOver l f := by
  simpa using sum_le_sum above

private theorem add_left_comm (a b c : ν) : a + (b + c) = b + (a + c) := by
  rw [← Amount.add_assoc, Amount.add_comm a, Amount.add_assoc]

theorem sum_add (f g : ι → ν) : (∑ x ∈ l, (f x + g x)) = sumOver l f + sumOver l g := by
  induction l with
  | nil => simp [Amount.zero_add]
  | cons x l ih => simp only [sum_cons, ih, Amount.add_assoc, add_left_comm (g x)]

theorem mul_sum (c : ν) (f : ι → ν) : c * sumOver l f = ∑ x ∈ l, c * f x := by
  induction l <;> simp [Amount.mul_zero, Amount.mul_add, *]

theorem sum_comm (l : List ι) (m : List κ) (f : ι → κ → ν) :
    (∑ x ∈ l, ∑ y ∈ m, f x y) = ∑ y ∈ m, ∑ x ∈ l, f x y := by
  induction l <;> simp [sum_add, *]

theorem sum_perm (f : ι → ν) (perm : l.Perm m) : sumOver l f = sumOver m f := by
  induction perm with
  | swap => simp only [sum_cons]; exact add_left_comm ..
  | _ => simp [*]

theorem sum_filter (p : ι → Bool) (f : ι → ν) :
    sumOver (l.filter p) f = ∑ x ∈ l, if p x then f x else 0 := by
  induction l with
  | nil => rfl
  | cons x l ih => by_cases h : p x <;> simp [h, ih, Amount.zero_add]

theorem sum_flatMap (g : ι → List κ) (f : κ → ν) :
    sumOver (l.flatMap g) f = ∑ x ∈ l, sumOver (g x) f := by
  induction l <;> simp [*]

theorem sum_single [DecidableEq ι] {a : ι} (nodup : l.Nodup) (mem : a ∈ l) (f : ι → ν) :
    (∑ x ∈ l, if a = x then f x else 0) = f a := by
  rw [sum_perm _ (List.perm_cons_erase mem), sum_cons, sum_eq_zero, Amount.add_comm]
  · simp [Amount.zero_add]
  · intro x hx
    exact if_neg (nodup.mem_erase_iff.1 hx).1.symm

theorem sum_le_of_subset (nodup : l.Nodup) (subset : l ⊆ m) (above : ∀ x ∈ m, 0 ≤ f x) :
    sumOver l f ≤ sumOver m f := by
  classical
  induction l generalizing m with
  | nil => exact sum_nonneg above
  | cons x l ih =>
    simp at nodup subset
    rw [sum_perm _ (List.perm_cons_erase subset.1), sum_cons, sum_cons]
    refine Amount.add_le_add (Amount.le_refl _) (ih nodup.2 (fun y hy => ?_) fun y hy => ?_)
    · exact (List.mem_erase_of_ne (by grind)).2 (subset.2 hy)
    · exact above y (List.mem_of_mem_erase hy)

/-- A sum may be taken key by key. -/
theorem sum_by_key [DecidableEq κ] {keys : List κ} (key : ι → κ) (nodup : keys.Nodup)
    (covers : ∀ x ∈ l, key x ∈ keys) (f : ι → ν) :
    sumOver l f = ∑ k ∈ keys, sumOver (l.filter (key · = k)) f := by
  simp only [sum_filter, decide_eq_true_eq]
  rw [sum_comm]
  exact sum_congr fun x hx => (sum_single nodup (covers x hx) fun _ => f x).symm

end

@[simp] theorem sum_const (c : Nat) : (∑ _x ∈ l, c) = l.length * c := by
  induction l <;> simp [*] <;> grind

@[simp] theorem sum_const_rat (c : Rat) : (∑ _x ∈ l, c) = l.length * c := by
  induction l <;> simp [*] <;> grind

theorem le_of_eq {a b : Rat} (eq : a = b) : a ≤ b := eq ▸ Rat.le_refl

theorem sub_le_iff {a b c : Rat} : a - b ≤ c ↔ a ≤ c + b := by grind

theorem sum_sub (f g : ι → Rat) : (∑ x ∈ l, (f x - g x)) = sumOver l f - sumOver l g := by
  induction l <;> simp [*] <;> grind

theorem sum_div (f : ι → Rat) (c : Rat) : sumOver l f / c = ∑ x ∈ l, f x / c := by
  induction l <;> simp <;> grind

theorem cast_sum (f : ι → Nat) : ((sumOver l f : Nat) : Rat) = ∑ x ∈ l, (f x : Rat) := by
  induction l <;> simp [*]

theorem countP_eq_sum (p : ι → Bool) : l.countP p = ∑ x ∈ l, if p x then 1 else 0 := by
  rw [← sum_filter, sum_const, List.countP_eq_length_filter, Nat.mul_one]

theorem cast_countP (p : ι → Bool) : (l.countP p : Rat) = ∑ x ∈ l, if p x then 1 else 0 := by
  rw [← sum_filter, sum_const_rat, List.countP_eq_length_filter, Rat.mul_one]

theorem le_sum {x : ι} (mem : x ∈ l) (f : ι → Nat) : f x ≤ sumOver l f := by
  simpa using sum_le_of_subset (l := [x]) (f := f) (by simp) (by simpa using mem) (by simp)

/-- A sum that rises in every term is higher by at least the rise in one. -/
theorem sum_add_le {f g : ι → Nat} {x : ι} (mem : x ∈ l) (below : ∀ y ∈ l, f y ≤ g y) :
    sumOver l f + g x ≤ sumOver l g + f x := by
  classical
  have := sum_le_sum (l := l.erase x) fun y hy => below y (List.mem_of_mem_erase hy)
  simp only [sum_perm _ (List.perm_cons_erase mem), sum_cons]
  omega

theorem length_by_key [DecidableEq κ] {keys : List κ} (key : ι → κ) (nodup : keys.Nodup)
    (covers : ∀ x ∈ l, key x ∈ keys) : l.length = ∑ k ∈ keys, (l.filter (key · = k)).length := by
  simpa using sum_by_key key nodup covers fun _ => (1 : Nat)

/-- Some term is at least the mean, with any weights. -/
theorem exists_ge_mean {weight : ι → Nat} {f : ι → Rat} {mean : Rat} (some : 0 < sumOver l weight)
    (total : mean * (sumOver l weight : Nat) ≤ ∑ x ∈ l, weight x * f x) : ∃ x ∈ l, mean ≤ f x := by
  apply Classical.byContradiction
  intro none
  have below : ∀ x ∈ l, f x < mean := by grind
  suffices sumOver l weight = 0 ∧ (∑ x ∈ l, weight x * f x) = 0 ∨
      (∑ x ∈ l, weight x * f x) < mean * (sumOver l weight : Nat) by grind
  clear some total none
  induction l with
  | nil => simp
  | cons x l ih =>
    simp only [List.mem_cons, forall_eq_or_imp] at below
    have := ih below.2
    simp only [sum_cons, Rat.natCast_add]
    by_cases zero : weight x = 0
    · simpa [zero, Rat.zero_add] using this
    · have := Rat.mul_lt_mul_of_pos_left below.1 (Rat.natCast_pos.2 (Nat.pos_of_ne_zero zero))
      right
      rcases ih below.2 with ⟨no_weight, no_sum⟩ | less
      · simpa [no_weight, no_sum, Rat.add_zero, Rat.mul_comm mean]
      · grind

theorem exists_le_of_sum_le {f g : ι → Rat} (some : l ≠ []) (total : sumOver l f ≤ sumOver l g) :
    ∃ x ∈ l, f x ≤ g x := by
  obtain ⟨x, mem, le⟩ := exists_ge_mean (l := l) (weight := fun _ => 1) (f := fun x => g x - f x) (mean := 0)
    (by simpa using List.length_pos_iff.2 some) (by simp [sum_sub]; grind)
  exact ⟨x, mem, by grind⟩

end Oigsat
