import Oigsat.Basic.Group
import Oigsat.Basic.Least
import Oigsat.Context
import Oigsat.LearnerSpec
/-! The specification's losses, lotteries and scores in whole numbers of steps, which are quick to compute. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {seen : Labelled} {g h x y : Nat}

@[inline] def Context.all : List Nat := List.range c.size

@[simp] theorem Context.all_eq : c.all = H.all := by simp [Context.all, Class.all]

include c in
theorem Context.all_ne_nil : H.all ≠ [] := by simpa [Class.all] using c.sane.rows

def Context.loss (seen : Labelled) (h : Nat) : Nat := ∑ pair ∈ seen, c.price (c.label h pair.1) pair.2

theorem Context.loss_eq : totalLoss H s seen = fun h => c.step * c.loss seen h := by
  funext h
  simp only [totalLoss, Context.loss, cast_sum, mul_sum, c.priced, c.label_eq]

theorem Context.price_eq (plain : s.loss = none) (p y : Nat) : c.price p y = if p = y then 0 else 1 := by
  have := c.priced p y
  rw [c.plain plain, Rat.one_mul, cost, plain] at this
  refine Rat.natCast_inj.1 (this.symm.trans ?_)
  dsimp only
  split <;> rfl

theorem Context.steps_le {a b : Rat} : c.step * a ≤ c.step * b ↔ a ≤ b :=
  ⟨(Rat.le_of_mul_le_mul_left · c.positive), (Rat.mul_le_mul_of_nonneg_left · (Rat.le_of_lt c.positive))⟩

def Context.credit (sample : Labelled) : Nat := if s.agnostic then least c.all (c.loss sample) else 0

theorem Context.credit_eq (sample : Labelled) : forgiven H s sample = c.step * c.credit sample := by
  simp only [forgiven, Context.credit, c.loss_eq, cast_least c.positive, c.all_eq]
  split <;> simp

def Context.best (seen : Labelled) : List Nat := cheapest c.all (c.loss seen)

theorem lowest_eq (key : Nat → Nat) : lowest H (byScore (key ·)) = cheapest H.all key := by
  simp only [cheapest_eq, lowest]
  congr; funext h; congr; funext g
  simp [byScore, Rat.natCast_le_natCast]

theorem Context.best_eq : lowest H (byScore (totalLoss H s seen)) = c.best seen := by
  rw [Context.best, c.all_eq, ← lowest_eq, c.loss_eq]
  exact congrArg _ (funext fun g => funext fun h => decide_eq_decide.2 c.steps_le)

theorem Context.drawing_eq (lottery : Lottery) (says : Nat → Nat) (y : Nat) : drawing s lottery says y =
    c.step * (∑ entry ∈ lottery, entry.2 * least entry.1 (fun h => c.price (says h) y) : Nat) / (∑ entry ∈ lottery, entry.2 : Nat) := by
  simp only [drawing, c.priced, cast_least c.positive]
  rw [cast_sum (fun entry : List Nat × Nat => entry.2 * _), mul_sum]
  exact congrArg (· / _) (sum_congr fun entry _ => by rw [Rat.natCast_mul]; ac_rfl)

theorem Context.drawing_single {tickets : Nat} (some : 0 < tickets) (pick : List Nat) (says : Nat → Nat) (y : Nat) :
    drawing s [(pick, tickets)] says y = c.step * least pick fun h => c.price (says h) y := by
  simp only [c.drawing_eq, sum_cons, sum_nil, Nat.add_zero]
  rw [Nat.mul_comm, Rat.natCast_mul, ← Rat.mul_assoc, Rat.mul_div_cancel (Rat.ne_of_gt (Rat.natCast_pos.2 some))]

theorem scoring_congr {one two : Nat → Nat → Bool} (same : ∀ g ∈ H.all, ∀ h ∈ H.all, one g h = two g h) :
    scoring H s one = scoring H s two := by
  funext x y
  have lows : lowest H one = lowest H two := List.filter_congr fun g mem => Bool.eq_iff_iff.2 (by
    simp only [List.all_eq_true]
    exact forall₂_congr fun h other => by rw [same g mem h other])
  have rivals (h) (mem : h ∈ H.all) (z) :
      (H.all.any fun g => H.label g x = z ∧ one g h) = H.all.any fun g => H.label g x = z ∧ two g h := Bool.eq_iff_iff.2 (by
    simp only [List.any_eq_true]
    exact exists_congr fun g => and_congr_right fun other => by rw [same g other h mem])
  simp only [scoring, lows]
  exact congrArg _ (ite_congr (propext (exists_congr fun h => and_congr_right fun mem => by simp only [rivals h mem]))
    (fun _ => rfl) fun _ => rfl)

theorem MakesList.mono {one two : Nat → Bool} (makes : MakesList H s y one) (fewer : ∀ z ∈ labels H s, z ≠ y → two z → one z) :
    MakesList H s y two :=
  Nat.lt_of_le_of_lt (List.countP_mono_left fun z mem rival =>
    have ⟨other, well⟩ := of_decide_eq_true rival; decide_eq_true ⟨other, fewer z mem other well⟩) makes

def Context.scoring (key : Nat → Nat) (x y : Nat) : Rat :=
  if s.loss.isSome then ((cheapest c.all key).map fun h => cost s (c.label h x) y).max?.getD 0
  else
    let supporters := c.all.filter (c.label · x = y)
    let low := least supporters key
    let rivals := (c.all.filter fun g => c.label g x ≠ y ∧ key g ≤ low).map (c.label · x)
    if supporters ≠ [] ∧ MakesList H s y (· ∈ rivals) then 0 else 1

theorem Context.scoring_eq (key : Nat → Nat) : c.scoring key = Oigsat.scoring H s (byScore (key ·)) := by
  funext x y
  simp only [Context.scoring, Oigsat.scoring, lowest_eq, c.all_eq, c.label_eq]
  refine congrArg _ (ite_congr (propext ⟨fun ⟨given, makes⟩ => ?_, fun ⟨h, mem, gives, makes⟩ => ?_⟩) (fun _ => rfl) fun _ => rfl)
  · obtain ⟨h, mem, low⟩ := least_mem given key
    refine ⟨h, (List.mem_filter.1 mem).1, of_decide_eq_true (List.mem_filter.1 mem).2, makes.mono fun z _ other rival => ?_⟩
    simp only [List.any_eq_true, byScore, decide_eq_true_eq, Rat.natCast_le_natCast, List.mem_map, List.mem_filter] at rival ⊢
    obtain ⟨g, inside, rfl, lower⟩ := rival
    exact ⟨g, ⟨inside, other, low ▸ lower⟩, rfl⟩
  · have supports : h ∈ H.all.filter (H.label · x = y) := List.mem_filter.2 ⟨mem, decide_eq_true gives⟩
    refine ⟨List.ne_nil_of_mem supports, makes.mono fun z _ _ rival => ?_⟩
    simp only [List.any_eq_true, byScore, decide_eq_true_eq, Rat.natCast_le_natCast, List.mem_map, List.mem_filter] at rival ⊢
    obtain ⟨g, ⟨inside, _, lower⟩, rfl⟩ := rival
    exact ⟨g, inside, rfl, Nat.le_trans lower (least_le supports)⟩

theorem lexical_le {a b r t R : Nat} (one : r < R) (two : t < R) : a * R + r ≤ b * R + t ↔ a < b ∨ a = b ∧ r ≤ t := by
  have apart {a b : Nat} (lt : a < b) : a * R + R ≤ b * R := Nat.succ_mul a R ▸ Nat.mul_le_mul_right R lt
  rcases Nat.lt_trichotomy a b with lt | rfl | lt
  · have := apart lt; omega
  · omega
  · have := apart lt; omega

/-- Ranks below `R` only break ties, once a step counts `R`. -/
theorem Context.ranked_eq {rank : Nat → Nat} {R : Nat} (small : ∀ h ∈ H.all, rank h < R) (seen : Labelled) :
    Oigsat.scoring H s (fun g h => totalLoss H s seen g < totalLoss H s seen h ∨
      totalLoss H s seen g = totalLoss H s seen h ∧ rank g ≤ rank h) =
    Oigsat.scoring H s (byScore fun h => (c.loss seen h * R + rank h : Nat)) :=
  scoring_congr fun g one h two => decide_eq_decide.2 (by
    have same {a b : Nat} : c.step * a = c.step * b ↔ a = b :=
      ⟨fun eq => Rat.natCast_inj.1 (Rat.le_antisymm (c.steps_le.1 (le_of_eq eq)) (c.steps_le.1 (le_of_eq eq.symm))), fun eq => by rw [eq]⟩
    simp only [c.loss_eq, Rat.natCast_le_natCast, lexical_le (small g one) (small h two), ← Rat.not_le, c.steps_le, same, Nat.not_le])

/-- The score of loss + ψ, times the size of the training set, in steps. -/
theorem Context.weighed_eq (ψ : Nat → Rat) (seen : Labelled) :
    (byScore fun h => totalLoss H s seen h / seen.length + c.step * ψ h) =
      byScore fun h => c.loss seen h + ψ h * (max seen.length 1 : Nat) := by
  have positive : (0 : Rat) < (max seen.length 1 : Nat) := Rat.natCast_pos.2 (by omega)
  have mean (h : Nat) : totalLoss H s seen h / seen.length = c.step * (c.loss seen h / (max seen.length 1 : Nat)) := by
    cases seen with
    | nil => simp [totalLoss, Context.loss, Rat.div_def]
    | cons => simp [c.loss_eq, Rat.div_def, Rat.mul_assoc]
  funext g h
  simp only [byScore, mean, ← Rat.mul_add, c.steps_le]
  have scaled (a b : Rat) : (a / (max seen.length 1 : Nat) + b) * (max seen.length 1 : Nat) = a + b * (max seen.length 1 : Nat) := by
    rw [Rat.add_mul, Rat.div_mul_cancel (Rat.ne_of_gt positive)]
  simp only [← scaled]
  exact decide_eq_decide.2 ⟨(Rat.mul_le_mul_of_nonneg_right · (Rat.le_of_lt positive)), (Rat.le_of_mul_le_mul_right · positive)⟩

end Oigsat
