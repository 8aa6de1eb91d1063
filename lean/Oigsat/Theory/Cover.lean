import Oigsat.Theory.Prefix
/-! Cover's learner: with `K` labels, `α* ≤ n(K - 1)/K - (the mean credit)/(K - 1)`. -/
namespace Oigsat
variable (Y : List Nat)

def wordMean (n : Nat) (c : List Nat → Rat) : Rat := sumOver (words Y n) c / (Y.length : Rat) ^ n

/-- One label changes the value by at most 1. -/
def Gradual (c : List Nat → Rat) : Prop := ∀ before y z after, c (before ++ y :: after) ≤ c (before ++ z :: after) + 1

/-- It looks only at the earlier labels, and prefers those that leave a low mean credit. -/
def coverLearner : Nat → (List Nat → Rat) → Learner
  | 0, _, _, _, _ => 0
  | n + 1, c, 0, _, y =>
    if y ∈ Y then 1 / Y.length - (wordMean Y n (fun v => c (y :: v)) - wordMean Y (n + 1) c) / (Y.length - 1) else 0
  | n + 1, c, i + 1, seen, y => coverLearner n (fun v => c (seen.headD 0 :: v)) i seen.tail y

variable {Y} {c : List Nat → Rat} {n : Nat}

theorem wordMean_succ (several : (1 : Rat) < Y.length) :
    Y.length * wordMean Y (n + 1) c = ∑ y ∈ Y, wordMean Y n fun v => c (y :: v) := by
  have : (Y.length : Rat) ^ n ≠ 0 := Rat.ne_of_gt (Rat.pow_pos (by grind))
  simp only [wordMean, sum_words, ← sum_div, Rat.pow_succ]
  grind

theorem coverLearner_guess (several : (1 : Rat) < Y.length) (gradual : Gradual c) (i : Nat) (seen : List Nat) :
    (∀ y, 0 ≤ coverLearner Y n c i seen y) ∧ (∀ y, y ∉ Y → coverLearner Y n c i seen y = 0) ∧
      (∑ y ∈ Y, coverLearner Y n c i seen y) ≤ 1 := by
  induction n generalizing c i seen with
  | zero => simp [coverLearner]; decide
  | succ n ih =>
    cases i with
    | succ i => exact ih (fun before => gradual (_ :: before)) i _
    | zero =>
      have total := wordMean_succ (c := c) (n := n) several
      refine ⟨fun y => ?_, by simp +contextual [coverLearner], ?_⟩
      · simp only [coverLearner]
        split
        case isFalse => exact Rat.le_refl
        next mem =>
        have near (z : Nat) : wordMean Y n (fun v => c (y :: v)) ≤ wordMean Y n (fun v => c (z :: v)) + 1 := by
          have positive : (0 : Rat) < (Y.length : Rat) ^ n := Rat.pow_pos (by grind)
          have := sum_le_sum (l := words Y n) fun v _ => gradual [] y z v
          simp only [List.nil_append, sum_add, sum_const_rat, length_words, Rat.natCast_pow] at this
          refine div_le_of_le_mul positive ?_
          rw [Rat.add_mul, wordMean, Rat.div_mul_cancel (Rat.ne_of_gt positive)]
          grind
        have others := sum_le_sum (l := Y.erase y) fun z _ => near z
        have size : (Y.length : Rat) = (Y.erase y).length + 1 := by
          exact_mod_cast (List.perm_cons_erase mem).length_eq
        rw [sum_perm _ (List.perm_cons_erase mem), sum_cons] at total
        simp only [sum_add, sum_const_rat] at others
        rw [← Rat.le_iff_sub_nonneg]
        refine div_le_of_le_mul (by grind) ?_
        rw [show 1 / (Y.length : Rat) * (Y.length - 1) = (Y.length - 1) / Y.length by grind]
        refine le_div_of_mul_le (by grind) ?_
        have : (wordMean Y n (fun v => c (y :: v)) - wordMean Y (n + 1) c) * Y.length =
            (Y.erase y).length * wordMean Y n (fun v => c (y :: v)) - ∑ z ∈ Y.erase y, wordMean Y n fun v => c (z :: v) := by
          grind
        rw [this, size]
        clear this total size ih near
        grind
      · rw [sum_congr fun y hy => by rw [coverLearner, if_pos hy], sum_sub, ← sum_div, ← sum_div, sum_sub, ← total]
        simp only [sum_const_rat]
        have : (Y.length : Rat) ≠ 0 := by grind
        rw [Rat.sub_self, Rat.div_def 0, Rat.zero_mul, Rat.div_def, Rat.mul_one, Rat.mul_inv_cancel _ this]
        grind

/-- Its mistakes telescope. -/
theorem coverLearner_error {v : List Nat} (known : ∀ y ∈ v, y ∈ Y) :
    (∑ i ∈ List.range v.length, (1 - coverLearner Y v.length c i (v.eraseIdx i) (v.getD i 0))) =
      v.length * (1 - 1 / Y.length) + (c v - wordMean Y v.length c) / (Y.length - 1) := by
  induction v generalizing c with
  | nil => simp [wordMean, words]; grind
  | cons y v ih =>
    have rest := ih (c := fun v => c (y :: v)) (by grind)
    simp only [List.length_cons, List.range_succ_eq_map, sum_cons, sum_map, List.eraseIdx_cons_succ,
      List.getD_cons_succ, List.getD_cons_zero, coverLearner, List.headD_cons, List.tail_cons,
      known y (by simp), if_true, rest, Rat.natCast_add]
    clear rest ih
    grind

variable {H : Class} {s : Setting} {S : List Nat}

theorem gradual_credit (sane : Sane H s) (agnostic : s.agnostic) (plain : s.loss = none) :
    Gradual (credit H s S) := by
  intro before y z after
  obtain ⟨h, row, eq⟩ := (credit_spec sane agnostic S (before ++ z :: after)).1
  refine Rat.le_trans ((credit_spec sane agnostic S _).2 h row) ?_
  rw [eq]
  generalize H.says S h = said
  clear eq
  induction before generalizing said with
  | nil => cases said <;> simp [pays, cost, plain] <;> grind
  | cons b before ih =>
    cases said with
    | nil => simp [pays]; grind
    | cons a said => have := ih said; simp only [pays, List.cons_append, List.zip_cons_cons, sum_cons] at *; grind

theorem covering_bound (sane : Sane H s) (agnostic : s.agnostic) (plain : s.loss = none)
    (several : 1 < (labels H s).length) :
    Sparse H s S (S.length * (1 - 1 / (labels H s).length) -
      wordMean (labels H s) S.length (credit H s S) / ((labels H s).length - 1)) := by
  have two : (2 : Rat) ≤ (labels H s).length := Rat.natCast_le_natCast.2 several
  have more : (1 : Rat) < (labels H s).length := by grind
  have guess (i : Nat) (seen : List Nat) :
      IsGuess H s (coverLearner (labels H s) S.length (credit H s S) i seen) := by
    obtain ⟨nonneg, outside, total⟩ := coverLearner_guess (n := S.length) more (gradual_credit (S := S) sane agnostic plain) i seen
    refine ⟨fun y => ⟨nonneg y, ?_⟩, Rat.le_trans total (Rat.natCast_le_natCast.2 sane.listSize), by simp [plain]⟩
    by_cases mem : y ∈ labels H s
    · refine Rat.le_trans ?_ total
      simpa [Rat.add_zero] using sum_le_of_subset (l := [y]) (by simp) (by simpa using mem) fun z _ => nonneg z
    · rw [outside y mem]; decide
  refine Shared.sparse ⟨_, shares_of_learner guess, fun v possible => ?_⟩
  have := coverLearner_error (c := credit H s S) possible.2.1
  rw [possible.1] at this
  rw [this]
  have : credit H s S v / ((labels H s).length - 1) ≤ credit H s S v := div_le_of_le_mul (by grind) (by
    simpa using Rat.mul_le_mul_of_nonneg_left (a := 1) (b := (labels H s).length - 1) (by grind) (credit_nonneg sane))
  simp only [Rat.div_def] at this ⊢
  clear guess ‹sumOver _ _ = _›
  grind

end Oigsat
