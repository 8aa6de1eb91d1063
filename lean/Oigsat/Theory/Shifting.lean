import Oigsat.Theory.Density
/-! Shifting a family of binary words down keeps its size, loses no edge and shatters nothing new.
Only the *levels* of the shifted words matter: their numbers of ones. -/
namespace Oigsat.Shifting

abbrev Family := List Nat → Bool

def size (n : Nat) (F : Family) : Nat := ∑ v ∈ words [0, 1] n, (F v).toNat

/-- An edge goes by its upper end. -/
def upper (F : Family) (i : Nat) : Family := fun v => v.getD i 0 = 1 && F v && F (v.set i 0)

def either (F : Family) : Family := fun v => F (0 :: v) || F (1 :: v)
def both (F : Family) : Family := fun v => F (0 :: v) && F (1 :: v)

def levels : Nat → Family → List Nat
  | 0, F => if F [] then [0] else []
  | n + 1, F => levels n (either F) ++ (levels n (both F)).map (· + 1)

theorem size_succ (n : Nat) (F : Family) : size (n + 1) F = ∑ v ∈ words [0, 1] n, ((F (0 :: v)).toNat + (F (1 :: v)).toNat) := by
  simp [size, sum_words, sum_add]

theorem length_levels (n : Nat) (F : Family) : (levels n F).length = size n F := by
  induction n generalizing F with
  | zero => cases empty : F [] <;> simp [levels, size, words, empty]
  | succ n ih =>
    rw [size_succ, levels, List.length_append, List.length_map, ih, ih, size, size, ← sum_add]
    exact sum_congr fun v _ => by rw [either, both]; cases F (0 :: v) <;> cases F (1 :: v) <;> rfl

theorem edges_le_levels (n : Nat) (F : Family) : (∑ i ∈ List.range n, size n (upper F i)) ≤ ∑ j ∈ levels n F, j := by
  induction n generalizing F with
  | zero => simp
  | succ n ih =>
    have first : size (n + 1) (upper F 0) = size n (both F) := by
      rw [size_succ]
      exact sum_congr fun v _ => by simp [upper, both, Bool.and_comm]
    have later := sum_le_sum (l := List.range n) (f := fun i => size (n + 1) (upper F (i + 1)))
      (g := fun i => size n (upper (either F) i) + size n (upper (both F) i)) fun i _ => by
        rw [size_succ, size, size, ← sum_add]
        refine sum_le_sum fun v _ => ?_
        simp only [upper, either, both, List.getD_cons_succ, List.set_cons_succ]
        generalize decide (v.getD i 0 = 1) = a, F (0 :: v) = b, F (1 :: v) = c, F (0 :: v.set i 0) = d, F (1 :: v.set i 0) = e
        revert a b c d e
        decide
    have := ih (either F)
    have := ih (both F)
    simp only [List.range_succ_eq_map, sum_cons, sum_map, levels, sum_append, sum_add, sum_const, length_levels,
      Nat.succ_eq_add_one] at *
    omega

theorem levels_mono (n : Nat) {F G : Family} (subset : ∀ v, F v → G v) : (levels n F).Sublist (levels n G) := by
  induction n generalizing F G with
  | zero => have := subset []; simp only [levels]; split <;> simp_all
  | succ n ih =>
    exact (ih fun v => by simpa only [either, Bool.or_eq_true] using Or.imp (subset _) (subset _)).append
      ((ih fun v => by simpa only [both, Bool.and_eq_true] using And.imp (subset _) (subset _)).map _)

/-- The shifted family is closed downwards, so each level is at most as full as the one below. -/
theorem levels_thin_out (n : Nat) (F : Family) (j : Nat) :
    (j + 1) * (levels n F).count (j + 1) + j * (levels n F).count j ≤ n * (levels n F).count j := by
  induction n generalizing F j with
  | zero => simp only [levels]; split <;> cases j <;> simp
  | succ n ih =>
    have shifted (l : List Nat) (j : Nat) : (l.map (· + 1)).count (j + 1) = l.count j := by
      simp [List.count_eq_countP, Function.comp_def]
    have fewer := (levels_mono n (F := both F) (G := either F) (by simp +contextual [both, either])).count_le j
    have union := ih (either F) j
    cases j with
    | zero =>
      have none : ((levels n (both F)).map (· + 1)).count 0 = 0 := List.count_eq_zero.2 (by simp)
      simp only [levels, List.count_append, shifted, none, Nat.add_mul, Nat.mul_add] at *
      omega
    | succ j =>
      have common := ih (both F) j
      simp only [levels, List.count_append, shifted, Nat.add_mul, Nat.mul_add] at *
      omega

/-- A word of level `j` shows `j` shattered points. -/
theorem shatters_of_level {S : List Nat} {F : Family} {j : Nat} (mem : j ∈ levels S.length F) :
    ∃ Q : List Nat, Q.Sublist S ∧ Q.length = j ∧
      ∀ pattern : Nat → Bool, ∃ v, F v ∧ ∀ x ∈ Q, (x, (pattern x).toNat) ∈ S.zip v := by
  induction S generalizing F j with
  | nil => exact ⟨[], .refl _, by simp [levels] at mem; simp [mem], fun _ => ⟨[], by simp [levels] at mem; simp [mem]⟩⟩
  | cons x S ih =>
    rcases List.mem_append.1 mem with low | high
    · obtain ⟨Q, sublist, length, shatters⟩ := ih low
      refine ⟨Q, sublist.cons x, length, fun pattern => ?_⟩
      obtain ⟨v, has, agrees⟩ := shatters pattern
      rcases Bool.or_eq_true_iff.1 has with has | has <;> exact ⟨_, has, fun z hz => .tail _ (agrees z hz)⟩
    · obtain ⟨j, lower, rfl⟩ := List.mem_map.1 high
      obtain ⟨Q, sublist, length, shatters⟩ := ih lower
      refine ⟨x :: Q, sublist.cons_cons x, by simp [length], fun pattern => ?_⟩
      obtain ⟨v, has, agrees⟩ := shatters pattern
      rw [both, Bool.and_eq_true] at has
      exact ⟨(pattern x).toNat :: v, by cases pattern x <;> simp [has],
        List.forall_mem_cons.2 ⟨.head _, fun z hz => .tail _ (agrees z hz)⟩⟩

def choose (n : Nat) : Nat → Rat
  | 0 => 1
  | j + 1 => choose n j * (n - j : Nat) / (j + 1 : Nat)

/-- That of the words of `n` letters with at most `d` ones. -/
def ballDensity (n d : Nat) : Rat :=
  (∑ j ∈ List.range (min d n + 1), j * choose n j) / sumOver (List.range (min d n + 1)) (choose n)

theorem choose_pos {n j : Nat} (le : j ≤ n) : 0 < choose n j := by
  induction j with
  | zero => exact Rat.natCast_pos.2 Nat.one_pos
  | succ j ih =>
    exact Rat.mul_pos (Rat.mul_pos (ih (by omega)) (Rat.natCast_pos.2 (by omega))) (Rat.inv_pos.2 (Rat.natCast_pos.2 (by omega)))

theorem ball_pos (n d : Nat) : 0 < sumOver (List.range (min d n + 1)) (choose n) := by
  have := sum_le_of_subset (l := [0]) (m := List.range (min d n + 1)) (f := choose n) (by simp) (by simp)
    fun j mem => Rat.le_of_lt (choose_pos (by have := List.mem_range.1 mem; omega))
  exact Std.lt_of_lt_of_le (by rw [sum_cons, sum_nil, choose]; decide +kernel) this

/-- Levels that thin out have a mean of at most the ball's. -/
theorem mean_level_le {L : List Nat} {n d : Nat} (low : ∀ j ∈ L, j ≤ min d n)
    (thin : ∀ j, (j + 1) * L.count (j + 1) + j * L.count j ≤ n * L.count j) :
    ((∑ j ∈ L, j : Nat) : Rat) ≤ L.length * ballDensity n d := by
  let fill (j : Nat) : Rat := L.count j / choose n j
  have count {j : Nat} (le : j ≤ n) : (L.count j : Rat) = fill j * choose n j :=
    (Rat.div_mul_cancel (Rat.ne_of_gt (choose_pos le))).symm
  have falls {i j : Nat} (le : i ≤ j) (inside : j ≤ n) : fill j ≤ fill i := by
    induction le with
    | refl => exact Rat.le_refl
    | @step j _ ih =>
      refine Rat.le_trans (div_le_of_le_mul (choose_pos inside) ?_) (ih (by omega))
      rw [choose, Rat.div_def, ← Rat.mul_assoc, ← Rat.mul_assoc, ← count (by omega), ← Rat.div_def]
      refine le_div_of_mul_le (Rat.natCast_pos.2 (by omega)) ?_
      rw [← Rat.natCast_mul, ← Rat.natCast_mul, Rat.natCast_le_natCast, Nat.mul_comm, Nat.mul_comm (L.count j), Nat.sub_mul]
      exact Nat.le_sub_of_add_le (thin j)
  have balanced : (∑ j ∈ List.range (min d n + 1), (j - ballDensity n d) * choose n j) = 0 := by
    simp only [Rat.sub_eq_add_neg, Rat.add_mul, sum_add, ← mul_sum]
    rw [Rat.neg_mul, ballDensity, Rat.div_mul_cancel (Rat.ne_of_gt (ball_pos n d)), Rat.add_neg_cancel]
  generalize ballDensity n d = β at balanced
  let middle := min β.floor.toNat (min d n)
  suffices (∑ j ∈ L, (j - β : Rat)) ≤ fill middle * 0 by
    rw [sum_sub, sum_const_rat, ← cast_sum, Rat.mul_zero] at this
    simpa [Rat.zero_add] using sub_le_iff.1 this
  rw [← balanced, mul_sum, sum_by_key (l := L) (keys := List.range (min d n + 1)) id List.nodup_range
    fun j mem => List.mem_range.2 (Nat.lt_succ_of_le (low j mem))]
  refine sum_le_sum fun j mem => ?_
  have inside := List.mem_range.1 mem
  rw [sum_congr (g := fun _ => (j - β : Rat)) fun i hi => by rw [← of_decide_eq_true (List.mem_filter.1 hi).2]; rfl,
    sum_const_rat, show (L.filter (id · = j)).length = L.count j from List.count_eq_length_filter.symm, count (by omega),
    Rat.mul_assoc, Rat.mul_comm (choose n j), ← Rat.mul_assoc, ← Rat.mul_assoc]
  refine Rat.mul_le_mul_of_nonneg_right ?_ (Rat.le_of_lt (choose_pos (by omega)))
  by_cases below : (j : Rat) ≤ β
  · have : (j : Int) ≤ β.floor := Rat.le_floor_iff.2 below
    have := Rat.neg_le_neg (Rat.mul_le_mul_of_nonneg_right (falls (i := j) (j := middle) (by omega) (by omega))
      ((Rat.le_iff_sub_nonneg ..).1 below))
    rwa [← Rat.mul_neg, ← Rat.mul_neg, Rat.neg_sub] at this
  · have : β.floor < j := Rat.floor_lt_iff.2 (Rat.not_le.1 below)
    exact Rat.mul_le_mul_of_nonneg_right (falls (by omega) (by omega)) ((Rat.le_iff_sub_nonneg ..).1 (Rat.le_of_lt (Rat.not_le.1 below)))

end Oigsat.Shifting
