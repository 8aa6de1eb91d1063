import Oigsat.Learner.Prices
/-! What the kinds of learner have in common. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {score : Nat → Rat} {x y : Nat} {risk : Risk} {kind : Kind}

/-- Whether it keeps to the hypotheses of least training loss. -/
def Kind.mustFit : Kind → Bool
  | .proper | .weightedGlobal | .weightedLocal => false
  | _ => true

def Kind.seesX : Kind → Bool
  | .optimal | .local | .acyclic | .weightedLocal => true
  | _ => false

/-- Whether it scores the hypotheses, by an order or a `ψ`. -/
def Kind.scores : Kind → Bool
  | .global | .local | .weightedGlobal | .weightedLocal => true
  | _ => false

/-- A loss goes with no list, and with no order of the labellings. -/
abbrev Kind.Suits (kind : Kind) (s : Setting) : Prop := s.loss.isSome → s.listSize = 1 ∧ kind ≠ .acyclic

theorem Kind.Has.ranks (has : kind.Has H s risk) (scores : kind.scores) (mustFit : kind.mustFit) (x : Nat) :
    ∃ (rank : Nat → Nat) (R : Nat), (∀ h ∈ H.all, rank h < R) ∧ ∀ d : Decision, (kind.seesX → d.x = x) →
      risk d = scoring H s (byScore fun h => (c.loss d.seen h * R + rank h : Nat)) d.x := by
  have small (rank : Nat → Nat) : ∀ h ∈ H.all, rank h < sumOver H.all rank + 1 := fun h mem => Nat.lt_succ_of_le (le_sum mem _)
  cases kind <;> cases scores <;> cases mustFit <;> obtain ⟨rank, has⟩ := has
  · exact ⟨rank, _, small _, fun d _ => (has d).trans (congrFun (c.ranked_eq (small _) _) _)⟩
  · exact ⟨rank x, _, small _, fun d same => same rfl ▸ (has d).trans (congrFun (c.ranked_eq (small _) _) _)⟩

theorem Kind.Has.weighs (has : kind.Has H s risk) (scores : kind.scores) (free : kind.mustFit = false) (x : Nat) :
    ∃ ψ : Nat → Rat, ∀ d : Decision, (kind.seesX → d.x = x) →
      risk d = scoring H s (byScore fun h => c.loss d.seen h + ψ h * (max d.seen.length 1 : Nat)) d.x := by
  have back (a : Rat) : c.step * (a / c.step) = a := by rw [Rat.mul_comm, Rat.div_mul_cancel (Rat.ne_of_gt c.positive)]
  cases kind <;> cases scores <;> cases free <;> obtain ⟨ψ, has⟩ := has
  · exact ⟨(ψ · / c.step), fun d _ => by rw [has d, ← c.weighed_eq]; simp only [back]⟩
  · exact ⟨(ψ x · / c.step), fun d same => by rw [has d, ← c.weighed_eq, same rfl]; simp only [back]⟩

/-- One training set gives one score, unless the learner sees the test point. -/
theorem Kind.Has.scored (has : kind.Has H s risk) (scores : kind.scores) (seen : Labelled) (x : Nat) :
    ∃ score : Nat → Rat, (kind.mustFit → ∀ g ∈ H.all, ∀ h ∈ H.all, score g ≤ score h → c.loss seen g ≤ c.loss seen h) ∧
      ∀ d : Decision, d.seen = seen → (kind.seesX → d.x = x) → risk d = scoring H s (byScore score) d.x := by
  cases mustFit : kind.mustFit
  · obtain ⟨ψ, follows⟩ := has.weighs c scores mustFit x
    exact ⟨fun h => c.loss seen h + ψ h * (max seen.length 1 : Nat), nofun, fun d same test => same ▸ follows d test⟩
  · obtain ⟨rank, R, small, follows⟩ := has.ranks c scores mustFit x
    refine ⟨fun h => (c.loss seen h * R + rank h : Nat), fun _ g one h two lower => ?_, fun d same test => same ▸ follows d test⟩
    have := (lexical_le (small g one) (small h two)).1 (Rat.natCast_le_natCast.1 lower)
    omega

/-- The hypotheses that `proper` and `erm` choose among. -/
def Context.among (kind : Kind) (seen : Labelled) : List Nat := if kind.mustFit then c.best seen else c.all

theorem Kind.Has.picks (has : kind.Has H s risk) (scores : kind.scores = false) (orients : kind.orients = false) (seen : Labelled) :
    ∃ lottery, IsLottery s (c.among kind seen) (kind = .worstErm) lottery ∧
      ∀ x position, risk ⟨seen, x, position⟩ = drawing s lottery (H.label · x) := by
  rw [Context.among, ← c.best_eq, c.all_eq]
  cases kind <;> cases scores <;> cases orients <;> exact has seen

theorem scoring_cases (plain : s.loss = none) (score : Nat → Rat) (x y : Nat) :
    scoring H s (byScore score) x y = 1 ∨ scoring H s (byScore score) x y = 0 ∧
      ∃ h ∈ H.all, H.label h x = y ∧ MakesList H s y fun z => H.all.any fun g => H.label g x = z ∧ byScore score g h := by
  rw [scoring, if_neg (by simp [plain])]
  split
  · exact .inr ⟨rfl, ‹_›⟩
  · exact .inl rfl

/-- Where a learner that names one label is right, a hypothesis that gives it beats all that give another. -/
theorem scoring_right (plain : s.loss = none) (single : s.listSize = 1) (right : scoring H s (byScore score) x y ≠ 1) :
    ∃ h ∈ H.all, H.label h x = y ∧ ∀ g ∈ H.all, H.label g x ∈ labels H s → H.label g x ≠ y → score h < score g := by
  obtain ⟨_, h, mem, gives, makes⟩ := (scoring_cases plain score x y).resolve_left right
  refine ⟨h, mem, gives, fun g inside defined other => Rat.not_le.1 fun lower => ?_⟩
  exact List.countP_eq_zero.1 (Nat.lt_one_iff.1 (Nat.lt_of_lt_of_eq makes single)) _ defined
    (decide_eq_true ⟨other, List.any_eq_true.2 ⟨g, inside, decide_eq_true ⟨rfl, decide_eq_true lower⟩⟩⟩)

/-- No more labels make a list than it holds. -/
theorem few_make_list {right : Nat → Bool} (value : Nat → Rat)
    (makes : ∀ y ∈ labels H s, right y → MakesList H s y fun z => right z ∧ value z ≤ value y) :
    ((labels H s).filter right).length ≤ s.listSize := by
  by_cases none : (labels H s).filter right = []
  · simp [none]
  obtain ⟨y, mem, last⟩ := exists_least (-value ·) none
  refine Nat.le_trans ?_ (makes y (List.mem_filter.1 mem).1 (List.mem_filter.1 mem).2)
  rw [List.countP_eq_length_filter]
  refine (nodup_filter _ nodup_labels).length_le_of_subset (l₂ := y :: _) fun z inside => ?_
  refine List.mem_cons.2 ((Decidable.em (z = y)).imp_right fun other => ?_)
  exact List.mem_filter.2 ⟨(List.mem_filter.1 inside).1,
    decide_eq_true ⟨other, decide_eq_true ⟨(List.mem_filter.1 inside).2, Rat.neg_le_neg_iff.1 (last z inside)⟩⟩⟩

theorem Kind.Has.whole (has : kind.Has H s risk) (suits : kind.Suits s) (sure : s.style ≠ .randomized) (d : Decision) (y : Nat) :
    ∃ n : Nat, risk d y = c.step * n ∧ (s.loss = none → n ≤ 1) := by
  have either (plain : s.loss = none) {a : Rat} (cases : a = 1 ∨ a = 0) : ∃ n : Nat, a = c.step * n ∧ (s.loss = none → n ≤ 1) := by
    rw [c.plain plain]
    rcases cases with rfl | rfl
    · exact ⟨1, by decide +kernel, fun _ => Nat.le_refl _⟩
    · exact ⟨0, by decide +kernel, fun _ => Nat.zero_le _⟩
  have drawn {among full lottery} (is : IsLottery s among full lottery) (says : Nat → Nat) :
      ∃ n : Nat, drawing s lottery says y = c.step * n ∧ (s.loss = none → n ≤ 1) := by
    obtain ⟨⟨pick, tickets⟩, rfl⟩ := List.length_eq_one_iff.1 (is.2.1.resolve_left sure)
    refine ⟨_, c.drawing_single (by simpa using is.1) .., fun plain => ?_⟩
    obtain ⟨h, _, eq⟩ := least_mem (is.2.2 _ (.head _)).2.1 fun h => c.price (says h) y
    rw [← eq, c.price_eq plain]
    split <;> omega
  by_cases scores : kind.scores
  · obtain ⟨score, _, follows⟩ := has.scored c scores d.seen d.x
    rw [follows d rfl fun _ => rfl]
    by_cases loss : s.loss.isSome
    · rw [scoring, if_pos loss]
      have never {n : Nat} (plain : s.loss = none) : n ≤ 1 := by simp [plain] at loss
      by_cases none : lowest H (byScore score) = []
      · exact ⟨0, by simp [none], never⟩
      obtain ⟨h, _, eq⟩ := List.mem_map.1 (max?_spec ((lowest H (byScore score)).map fun h => cost s (H.label h d.x) y) (by simpa)).1
      exact ⟨_, eq ▸ c.priced .., never⟩
    · have plain := Option.not_isSome_iff_eq_none.1 loss
      exact either plain ((scoring_cases plain ..).imp_right (·.1))
  by_cases orients : kind.orients
  · rcases of_decide_eq_true orients with rfl | rfl
    · obtain ⟨lottery, is, follows⟩ := has d
      exact follows ▸ drawn is _
    · obtain ⟨rank, follows⟩ := has
      exact either (Option.not_isSome_iff_eq_none.1 fun loss => (suits loss).2 rfl) (by rw [follows]; split <;> simp)
  · obtain ⟨lottery, is, follows⟩ := has.picks c (by simpa using scores) (by simpa using orients) d.seen
    exact follows d.x d.position ▸ drawn is _

include c in
theorem Kind.Has.sure (has : kind.Has H s risk) (plain : s.loss = none) (sure : s.style ≠ .randomized) (d : Decision) (y : Nat) :
    risk d y = 0 ∨ risk d y = 1 := by
  obtain ⟨n, eq, small⟩ := has.whole c (by simp [Kind.Suits, plain]) sure d y
  rw [eq, c.plain plain]
  rcases Nat.le_one_iff_eq_zero_or_eq_one.1 (small plain) with rfl | rfl <;> decide +kernel

/-- Of the labels at one decision, a learner that scores is right on no more than a list holds. -/
theorem scoring_few (plain : s.loss = none) (score : Nat → Rat) (x : Nat) :
    ((labels H s).filter (scoring H s (byScore score) x · ≠ 1)).length ≤ s.listSize := by
  have (y : Nat) : ∃ h, scoring H s (byScore score) x y ≠ 1 → h ∈ H.all ∧ H.label h x = y ∧
      MakesList H s y fun z => H.all.any fun g => H.label g x = z ∧ byScore score g h := by
    rcases scoring_cases plain score x y with wrong | ⟨_, h, found⟩
    · exact ⟨0, fun right => absurd wrong right⟩
    · exact ⟨h, fun _ => found⟩
  obtain ⟨giver, spec⟩ := Classical.axiomOfChoice this
  refine few_make_list (fun y => score (giver y)) fun y _ right => (spec y (of_decide_eq_true right)).2.2.mono fun z _ _ well => ?_
  obtain ⟨also, lower⟩ := of_decide_eq_true well
  obtain ⟨mem, gives, _⟩ := spec z (of_decide_eq_true also)
  exact List.any_eq_true.2 ⟨_, mem, decide_eq_true ⟨gives, decide_eq_true lower⟩⟩

end Oigsat
