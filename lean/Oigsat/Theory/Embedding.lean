import Oigsat.Theory.Orders
/-! A learner for one sample serves another whose truths it can stand for, in every setting. -/
namespace Oigsat
variable (H : Class) (s : Setting)

/-- It permutes the labels, and keeps them all if there is a loss. -/
structure Renaming (rename : Nat → Nat) : Prop where
  into : ∀ y ∈ labels H s, rename y ∈ labels H s
  injective : ∀ y z, rename y = rename z → y = z
  fixed : s.loss.isSome → ∀ y, rename y = y

/-- Each truth on `S` has an `image` on `T`. A position is either settled by the others, or is `open`
and has a `partner` on `T`, where the label is renamed. -/
structure Embedding (S T : List Nat) where
  image : List Nat → List Nat
  isOpen : Nat → Bool
  partner : Nat → Nat
  rename : Nat → Nat → Nat
  possible : ∀ v, Possible H s S v → Possible H s T (image v)
  credit : ∀ v, Possible H s S v → credit H s T (image v) ≤ credit H s S v
  settled : ∀ i < S.length, isOpen i = false → ∀ v w, Possible H s S v → Possible H s S w →
    v.eraseIdx i = w.eraseIdx i → v.getD i 0 = w.getD i 0
  inside : ∀ i < S.length, isOpen i → partner i < T.length
  injective : ∀ i j, isOpen i → isOpen j → partner i = partner j → i = j
  edge : ∀ i < S.length, isOpen i → ∀ v w, Possible H s S v → Possible H s S w →
    v.eraseIdx i = w.eraseIdx i → (image v).eraseIdx (partner i) = (image w).eraseIdx (partner i)
  label : ∀ i < S.length, isOpen i → ∀ v, Possible H s S v →
    (image v).getD (partner i) 0 = rename i (v.getD i 0)
  renames : ∀ i, Renaming H s (rename i)

variable {H s} {S T : List Nat} {α : Rat} {chance : Nat → Rat} {rename : Nat → Nat}

def surely (y : Nat) : Nat → Rat := fun z => if y = z then 1 else 0

theorem surely_isGuess (sane : Sane H s) {y : Nat} (mem : y ∈ labels H s) : IsGuess H s (surely y) := by
  have total : (∑ z ∈ labels H s, surely y z) = 1 := sum_single nodup_labels mem fun _ => 1
  exact ⟨by grind [surely], total ▸ Rat.natCast_le_natCast.2 sane.listSize, fun _ => total⟩

theorem risk_surely (sane : Sane H s) {y : Nat} (mem : y ∈ labels H s) : risk H s (surely y) y = 0 := by
  unfold risk
  split
  · exact sum_eq_zero fun z _ => by have := sane.cost_self y mem; grind [surely]
  · grind [surely]

theorem risk_nonneg (sane : Sane H s) (guess : IsGuess H s chance) (y : Nat) : 0 ≤ risk H s chance y := by
  unfold risk
  split
  · exact sum_nonneg fun z _ => Rat.mul_nonneg (guess.1 z).1 (sane.cost_nonneg ..)
  · have := guess.1 y
    grind

theorem Renaming.isGuess (renames : Renaming H s rename) (guess : IsGuess H s chance) :
    IsGuess H s fun y => chance (rename y) := by
  refine ⟨fun y => guess.1 _, Rat.le_trans ?_ guess.2.1, fun loss => ?_⟩
  · rw [← sum_map rename chance]
    exact sum_le_of_subset (nodup_map nodup_labels fun y _ z _ => renames.injective y z)
      (by have := renames.into; grind) fun y _ => (guess.1 y).1
  · simpa only [renames.fixed loss] using guess.2.2 loss

theorem Renaming.risk (renames : Renaming H s rename) (y : Nat) :
    risk H s (fun y => chance (rename y)) y = risk H s chance (rename y) := by
  by_cases loss : s.loss.isSome
  · simp only [renames.fixed loss]
  · simp only [Oigsat.risk, loss, if_false, Bool.false_eq_true]

namespace Embedding
variable (e : Embedding H s S T)

theorem sum_le {f g : Nat → Rat} (nonneg : ∀ j, 0 ≤ g j)
    (each : ∀ i < S.length, f i ≤ if e.isOpen i then g (e.partner i) else 0) :
    sumOver (List.range S.length) f ≤ sumOver (List.range T.length) g := by
  refine Rat.le_trans (sum_le_sum fun i hi => each i (List.mem_range.1 hi)) ?_
  rw [← sum_filter, ← sum_map e.partner g]
  exact sum_le_of_subset (nodup_map (nodup_filter _ List.nodup_range) (by have := e.injective; grind))
    (by have := e.inside; grind) fun j _ => nonneg j

include e in
theorem ranked (sane : Sane H s) (ranked : Ranked H s T α) : Ranked H s S α := by
  obtain ⟨rank, bound⟩ := ranked
  refine ⟨fun v => rank (e.image v), fun v possible => ?_⟩
  refine Rat.le_trans ?_ (Rat.le_trans (bound _ (e.possible v possible))
    (Rat.add_le_add_left.2 (e.credit v possible)))
  rw [cast_countP, cast_countP]
  refine e.sum_le (by grind) fun i inside => ?_
  have own (y : Nat) : (v.set i y).getD i 0 = y := by have := possible.1; grind
  cases isOpen : e.isOpen i
  · have : place H s S (fun v => rank (e.image v)) v i ≤ 1 := by
      rw [place, List.countP_eq_length_filter]
      refine length_le_one (nodup_filter _ nodup_labels) fun y hy z hz => ?_
      simpa only [own] using e.settled i inside isOpen _ _ (of_decide_eq_true (List.mem_filter.1 hy).2).1
        (of_decide_eq_true (List.mem_filter.1 hz).2).1 (by simp [List.eraseIdx_set_eq])
    have := sane.listSize
    grind
  · have : place H s S (fun v => rank (e.image v)) v i ≤ place H s T rank (e.image v) (e.partner i) := by
      rw [place, List.countP_eq_length_filter, ← List.length_map fun y => e.image (v.set i y)]
      refine le_place (nodup_map (nodup_filter _ nodup_labels) fun y hy z hz eq => ?_)
        (e.possible v possible) (e.inside i inside isOpen) fun w hw => ?_
      · have label := fun y hy => e.label i inside isOpen (v.set i y) hy
        have same := congrArg (·.getD (e.partner i) 0) eq
        simp only [label y (of_decide_eq_true (List.mem_filter.1 hy).2).1,
          label z (of_decide_eq_true (List.mem_filter.1 hz).2).1, own] at same
        exact (e.renames i).injective y z same
      · obtain ⟨y, hy, rfl⟩ := List.mem_map.1 hw
        obtain ⟨truth, earlier⟩ := of_decide_eq_true (List.mem_filter.1 hy).2
        exact ⟨e.possible _ truth, e.edge i inside isOpen _ _ truth possible List.eraseIdx_set_eq, earlier⟩
    grind

include e in
theorem keeps (sane : Sane H s) (keeps : Keeps H s T α) : Keeps H s S α := by
  classical
  by_cases ordered : s.style = .ordered
  · rw [keeps_iff_ranked sane ordered] at keeps ⊢
    exact e.ranked sane keeps
  obtain ⟨learner, guess, style, bound⟩ := keeps
  obtain ⟨anyLabel, isLabel⟩ := List.exists_mem_of_ne_nil _ sane.someLabel
  let answer (i : Nat) (v : List Nat) : Nat → Rat :=
    if e.isOpen i then fun y => learner (e.partner i) ((e.image v).eraseIdx (e.partner i)) (e.rename i y)
    else surely (v.getD i 0)
  refine ⟨fun i seen => if some : ∃ v, i < S.length ∧ Possible H s S v ∧ v.eraseIdx i = seen
    then answer i some.choose else surely anyLabel, fun i seen => ?_, ?_, fun v possible => ?_⟩
  · simp only [answer]
    split
    next some =>
      split
      · exact (e.renames i).isGuess (guess ..)
      · exact surely_isGuess sane (some.choose_spec.2.1.label_mem some.choose_spec.1)
    next => exact surely_isGuess sane isLabel
  · cases which : s.style <;> simp only [HasStyle, which] at style ⊢
    · intro i seen y
      simp only [answer]
      split
      · split
        · exact style ..
        · grind [surely]
      · grind [surely]
    · exact absurd which ordered
  · refine Rat.le_trans ?_ (Rat.le_trans (bound _ (e.possible v possible))
      (Rat.add_le_add_left.2 (e.credit v possible)))
    rw [error, error, possible.1, (e.possible v possible).1]
    refine e.sum_le (fun j => risk_nonneg sane (guess ..) _) fun i inside => ?_
    have some : ∃ w, i < S.length ∧ Possible H s S w ∧ w.eraseIdx i = v.eraseIdx i := ⟨v, inside, possible, rfl⟩
    obtain ⟨_, truth, edge⟩ := some.choose_spec
    rw [dif_pos some]
    cases isOpen : e.isOpen i <;> simp only [answer, isOpen, if_true, if_false, Bool.false_eq_true]
    · rw [e.settled i inside isOpen _ _ truth possible edge, risk_surely sane (possible.label_mem inside)]
      exact Rat.le_refl
    · rw [e.edge i inside isOpen _ _ truth possible edge, (e.renames i).risk, e.label i inside isOpen v possible]
      exact Rat.le_refl

end Embedding
end Oigsat
