import Oigsat.Theory.Density
/-! Some order keeps `α` just if there is no core: every set of truths has a margin of at most `α`. -/
namespace Oigsat
variable (H : Class) (s : Setting) (S : List Nat)

abbrev RankKeeps (α : Rat) (rank : List Nat → Nat) : Prop :=
  ∀ v, Possible H s S v → ((List.range S.length).countP (s.listSize < place H s S rank v ·) : Rat) ≤ α + credit H s S v

/-- The same as `Keeps` for ordered learners, in terms of the ranking alone. -/
def Ranked (α : Rat) : Prop := ∃ rank, RankKeeps H s S α rank

def margin (U : List (List Nat)) (v : List Nat) : Nat :=
  (List.range S.length).countP fun i => crowded s.listSize (·.eraseIdx i) U v

def Coreless (α : Rat) : Prop :=
  ∀ U : List (List Nat), U.Nodup → (∀ v ∈ U, Possible H s S v) → U ≠ [] →
    ∃ v ∈ U, (margin s S U v : Rat) ≤ α + credit H s S v

variable {H s S} {α : Rat} {rank : List Nat → Nat} {U : List (List Nat)} {v : List Nat} {i : Nat}

theorem Sane.plain (sane : Sane H s) (ordered : s.style = .ordered) : s.loss = none := by
  exact Option.not_isSome_iff_eq_none.1 fun loss => (sane.loss loss).1 ordered

theorem le_place (nodup : U.Nodup) (possible : Possible H s S v) (inside : i < S.length)
    (ahead : ∀ w ∈ U, Possible H s S w ∧ w.eraseIdx i = v.eraseIdx i ∧ rank w ≤ rank v) :
    U.length ≤ place H s S rank v i := by
  rw [place, List.countP_eq_length_filter]
  refine length_le_of_injective (·.getD i 0) nodup (fun w hw => ?_) fun w hw u hu => ?_
  · obtain ⟨truth, edge, earlier⟩ := ahead w hw
    rw [List.mem_filter, ← eq_set_of_eraseIdx (by grind) edge]
    exact ⟨truth.label_mem inside, decide_eq_true ⟨truth, earlier⟩⟩
  · exact eq_of_eraseIdx (by grind) (by grind)

theorem place_le (all : ∀ w, Possible H s S w → w ∈ U) (inside : i < v.length) :
    place H s S rank v i ≤ U.countP fun w => w.eraseIdx i = v.eraseIdx i ∧ rank w ≤ rank v := by
  simp only [place, List.countP_eq_length_filter]
  refine length_le_of_injective (v.set i ·) (nodup_filter _ nodup_labels) (fun y hy => ?_) ?_
  · obtain ⟨truth, earlier⟩ := of_decide_eq_true (List.mem_filter.1 hy).2
    exact List.mem_filter.2 ⟨all _ truth, decide_eq_true ⟨List.eraseIdx_set_eq, earlier⟩⟩
  · intro y _ z _ eq
    have := congrArg (·[i]?) eq
    grind

theorem wrong_places : (∑ i ∈ List.range S.length, (1 - if place H s S rank v i ≤ s.listSize then 1 else 0 : Rat)) =
    (List.range S.length).countP (s.listSize < place H s S rank v ·) := by
  rw [cast_countP]
  exact sum_congr fun i _ => by grind

theorem RankKeeps.shares (keeps : RankKeeps H s S α rank) :
    SharesKeep H s S α fun i v => if place H s S rank v i ≤ s.listSize then 1 else 0 := by
  refine ⟨⟨by grind, fun i inside seen U nodup edge => ?_⟩, fun v possible => wrong_places ▸ keeps v possible⟩
  have count := cast_countP (l := U) (place H s S rank · i ≤ s.listSize)
  simp only [decide_eq_true_eq] at count
  rw [← count, Rat.natCast_le_natCast, List.countP_eq_length_filter]
  by_cases none : U.filter (place H s S rank · i ≤ s.listSize) = []
  · simp [none]
  · obtain ⟨v, hv, last⟩ := exists_greatest rank none
    have named := List.mem_filter.1 hv
    refine Nat.le_trans (le_place (nodup_filter _ nodup) (edge v named.1).1 inside fun w hw => ?_)
      (of_decide_eq_true named.2)
    have := edge w (List.mem_filter.1 hw).1
    exact ⟨this.1, this.2.trans (edge v named.1).2.symm, last w hw⟩

theorem keeps_iff_ranked (sane : Sane H s) (ordered : s.style = .ordered) :
    Keeps H s S α ↔ Ranked H s S α := by
  have plain := sane.plain ordered
  simp only [Keeps, HasStyle, ordered]
  constructor
  · rintro ⟨learner, _, ⟨rank, follows⟩, bound⟩
    exact ⟨rank, fun v possible => wrong_places ▸ error_shares plain possible (follows v possible) ▸ bound v possible⟩
  · rintro ⟨rank, keeps⟩
    obtain ⟨learner, guess, _, follows⟩ := keeps.shares.1.exists_learner plain
    exact ⟨learner, guess, ⟨rank, follows⟩,
      fun v possible => error_shares plain possible (follows v possible) ▸ keeps.shares.2 v possible⟩

/-- The core: its last member in the order loses every edge in which it is crowded. -/
theorem Ranked.coreless (ranked : Ranked H s S α) : Coreless H s S α := by
  obtain ⟨rank, bound⟩ := ranked
  intro U nodup possible some
  obtain ⟨v, hv, last⟩ := exists_greatest rank some
  refine ⟨v, hv, Rat.le_trans (Rat.natCast_le_natCast.2 ?_) (bound v (possible v hv))⟩
  refine List.countP_mono_left fun i hi crowd => decide_eq_true ?_
  rw [crowded, List.countP_eq_length_filter] at crowd
  refine Nat.lt_of_lt_of_le (of_decide_eq_true crowd)
    (le_place (nodup_filter _ nodup) (possible v hv) (by simpa using hi) fun w hw => ?_)
  have := List.mem_filter.1 hw
  exact ⟨possible w this.1, of_decide_eq_true this.2, last w this.1⟩

/-- Peeling: a truth of low margin comes last. -/
theorem Coreless.ranked (coreless : Coreless H s S α) : Ranked H s S α := by
  have peel (n : Nat) : ∀ U : List (List Nat), U.length = n → U.Nodup → (∀ v ∈ U, Possible H s S v) →
      ∃ rank : List Nat → Nat, (∀ v, rank v ≤ n) ∧ ∀ v ∈ U,
        ((List.range S.length).countP fun i =>
          s.listSize < U.countP fun w => w.eraseIdx i = v.eraseIdx i ∧ rank w ≤ rank v : Rat) ≤
          α + credit H s S v := by
    induction n with
    | zero => exact fun U empty _ _ => ⟨fun _ => 0, by simp, by simp [List.length_eq_zero_iff.1 empty]⟩
    | succ n ih =>
      intro U length nodup possible
      obtain ⟨last, mem, low⟩ := coreless U nodup possible (by grind)
      obtain ⟨rank, small, bound⟩ := ih (U.erase last) (by grind) (nodup.erase _)
        fun v hv => possible v (List.mem_of_mem_erase hv)
      refine ⟨fun v => if v = last then n + 1 else rank v, by grind, fun v hv => ?_⟩
      by_cases own : v = last
      · subst own
        refine Rat.le_trans (Rat.natCast_le_natCast.2 (List.countP_mono_left fun i _ more => ?_)) low
        exact decide_eq_true (Nat.lt_of_lt_of_le (of_decide_eq_true more) (List.countP_mono_left (by grind)))
      · refine Rat.le_trans (Rat.natCast_le_natCast.2 (List.countP_mono_left fun i _ more => ?_))
          (bound v ((List.mem_erase_of_ne own).2 hv))
        refine decide_eq_true (Nat.lt_of_lt_of_le (of_decide_eq_true more) ?_)
        rw [nodup.erase_eq_filter, List.countP_filter]
        exact List.countP_mono_left fun w _ => by have := small v; grind
  obtain ⟨V, nodup, mem⟩ := exists_truths H s S
  obtain ⟨rank, _, bound⟩ := peel _ V rfl nodup fun v => (mem v).1
  refine ⟨rank, fun v possible => Rat.le_trans (Rat.natCast_le_natCast.2 ?_) (bound v ((mem v).2 possible))⟩
  exact List.countP_mono_left fun i hi more => decide_eq_true (Nat.lt_of_lt_of_le (of_decide_eq_true more)
    (place_le (fun w => (mem w).2) (by simpa [possible.1] using hi)))

theorem Coreless.keeps (coreless : Coreless H s S α) (sane : Sane H s) (ordered : s.style = .ordered) :
    Keeps H s S α :=
  (keeps_iff_ranked sane ordered).2 coreless.ranked

end Oigsat
