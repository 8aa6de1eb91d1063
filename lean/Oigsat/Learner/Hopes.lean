import Std.Data.HashMap
import Std.Data.HashSet
import Oigsat.Learner.Levels
import Oigsat.Learner.Weights
/-! What the variables of a refutation say, and the sets of them that no learner of a kind makes all true. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {risk : Risk}

/-- That the prediction at `x` is right about `y`; or, with a rival, that `y` scores lower than it. -/
structure Hope where
  seen : Labelled
  x : Nat
  y : Nat
  rival : Option Nat := none
deriving DecidableEq

def Hope.slot (hope : Hope) : Slot := ⟨⟨hope.seen, hope.x, 0⟩, hope.y⟩

/-- For each training set and test point, the score of each hypothesis. -/
abbrev Scores := Labelled → Nat → Nat → Rat

def Hope.Holds (H : Class) (risk : Risk) (scores : Scores) (hope : Hope) : Prop :=
  match hope.rival with
  | none => hope.slot.risk risk = 0
  | some z => ∃ h ∈ H.all, H.label h hope.x = hope.y ∧ ∀ g ∈ H.all, H.label g hope.x = z → scores hope.seen hope.x h < scores hope.seen hope.x g

/-- The learner predicts by these scores, and under each key they come from one order or one `ψ`. -/
structure Context.Follows (kind : Kind) (risk : Risk) (scores : Scores) : Prop where
  predicts : ∀ d, risk d = Oigsat.scoring H s (byScore (scores d.seen d.x)) d.x
  ranks : kind.mustFit → ∀ x, ∃ (rank : Nat → Nat) (R : Nat), (∀ h ∈ H.all, rank h < R) ∧
    ∀ seen z, (kind.seesX → z = x) → scores seen z = fun h => ((c.loss seen h * R + rank h : Nat) : Rat)
  weighs : kind.mustFit = false → ∀ x, ∃ ψ : Nat → Rat,
    ∀ seen z, (kind.seesX → z = x) → scores seen z = fun h => c.loss seen h + ψ h * (max seen.length 1 : Nat)

theorem Kind.Has.follows (has : kind.Has H s risk) : ∃ scores, kind.scores → c.Follows kind risk scores := by
  by_cases scores : kind.scores
  case neg => exact ⟨fun _ _ _ => 0, (absurd · scores)⟩
  obtain ⟨key, own, same⟩ : ∃ key : Nat → Nat, (∀ x, kind.seesX → x = key x) ∧ ∀ x z, (kind.seesX → z = x) → key z = key x :=
    ⟨fun x => if kind.seesX then x else 0, fun _ sees => (if_pos sees).symm, fun _ _ same => ite_congr rfl same fun _ => rfl⟩
  cases mustFit : kind.mustFit
  · obtain ⟨ψ, follows⟩ := Classical.axiomOfChoice (has.weighs c scores mustFit)
    exact ⟨fun seen x h => c.loss seen h + ψ (key x) h * (max seen.length 1 : Nat), fun _ =>
      ⟨fun d => follows _ d (own _), by simp [mustFit], fun _ x => ⟨ψ (key x), fun _ z eq => by rw [same x z eq]⟩⟩⟩
  · obtain ⟨rank, follows⟩ := Classical.axiomOfChoice (has.ranks c scores mustFit)
    obtain ⟨R, follows⟩ := Classical.axiomOfChoice follows
    exact ⟨fun seen x h => (c.loss seen h * R (key x) + rank (key x) h : Nat), fun _ =>
      ⟨fun d => (follows _).2 d (own _), fun _ x => ⟨_, _, (follows (key x)).1, fun _ z eq => by rw [same x z eq]⟩, by simp [mustFit]⟩⟩

/-- Under lists, a slot has no opponents. -/
def Context.sides (hope : Hope) : Contest :=
  let side (passes : Nat → Bool) := (c.all.filter fun h => passes (c.label h hope.x)).map fun h => (h, c.loss hope.seen h)
  ⟨side (· = hope.y), side fun z => hope.rival.elim (s.listSize = 1 && z ≠ hope.y && some z ≠ s.undefined) (z = ·)⟩

/-- Some supporter scores lower than every opponent. -/
theorem Hope.Holds.winner {scores : Scores} {hope : Hope} (holds : hope.Holds H risk scores) (follows : c.Follows kind risk scores)
    (plain : s.loss = none) : ∃ h ∈ (c.sides hope).supporters, ∀ g ∈ (c.sides hope).opponents,
      h.1 ∈ H.all ∧ g.1 ∈ H.all ∧ h.2 = c.loss hope.seen h.1 ∧ g.2 = c.loss hope.seen g.1 ∧
          scores hope.seen hope.x h.1 < scores hope.seen hope.x g.1 := by
  suffices ∃ h ∈ H.all, H.label h hope.x = hope.y ∧ ∀ g ∈ H.all,
      hope.rival.elim (β := Bool) (s.listSize = 1 && H.label g hope.x ≠ hope.y && some (H.label g hope.x) ≠ s.undefined)
        (H.label g hope.x = ·) = true →
        scores hope.seen hope.x h < scores hope.seen hope.x g by
    obtain ⟨h, row, gives, beats⟩ := this
    simp only [Context.sides, c.all_eq, c.label_eq]
    exact ⟨_, List.mem_map_of_mem (List.mem_filter.2 ⟨row, decide_eq_true gives⟩), List.forall_mem_map.2 fun g mem =>
      have ⟨own, opposes⟩ := List.mem_filter.1 mem; ⟨row, own, rfl, rfl, beats g own opposes⟩⟩
  unfold Hope.Holds at holds
  split at holds
  next none =>
    rw [Slot.risk, follows.predicts] at holds
    have right : Oigsat.scoring H s (byScore (scores hope.seen hope.x)) hope.x hope.y ≠ 1 := fun wrong => absurd (holds.symm.trans wrong) (by decide)
    by_cases single : s.listSize = 1
    · obtain ⟨h, row, gives, beats⟩ := scoring_right plain single right
      refine ⟨h, row, gives, fun g own opposes => ?_⟩
      simp only [none, Option.elim, Bool.and_eq_true, decide_eq_true_eq] at opposes
      exact beats g own (mem_labels.2 ⟨c.sane.label_lt .., opposes.2⟩) opposes.1.2
    · obtain ⟨_, h, row, gives, _⟩ := (scoring_cases plain ..).resolve_left right
      exact ⟨h, row, gives, by simp [none, single]⟩
  next z rival => simpa [rival] using holds

/-- Some opponent makes fewer mistakes than every supporter. Or each supporter with the fewest is an opponent with as few. -/
def noOrderWins (contests : List Contest) : Bool :=
  let fronts := contests.map fun contest => (contest, least contest.supporters (·.2))
  let front (side : Contest → List (Nat × Nat)) := fronts.flatMap fun own => ((side own.1).filter (·.2 = own.2)).map (·.1)
  let opposing := Std.HashSet.ofList (front (·.opponents))
  fronts.any (fun own => own.1.opponents.any (·.2 < own.2)) || (front (·.supporters)).all opposing.contains

theorem noOrderWins_sound {contests : List Contest} (rank : Nat → Nat) (some : contests ≠ [])
    (won : ∀ contest ∈ contests, ∃ h ∈ contest.supporters, ∀ g ∈ contest.opponents, h.2 < g.2 ∨ h.2 = g.2 ∧ rank h.1 < rank g.1) :
    ¬ noOrderWins contests := by
  simp only [noOrderWins, List.flatMap_map, List.any_map, Bool.or_eq_true, List.any_eq_true, List.all_eq_true, Function.comp,
    decide_eq_true_eq, Std.HashSet.contains_ofList, List.contains_iff_mem]
  rintro (⟨contest, listed, g, opposes, fewer⟩ | closed)
  · obtain ⟨h, supports, beats⟩ := won contest listed
    have := least_le (f := (·.2)) supports; have := beats g opposes
    omega
  have backs {contest h} (listed : contest ∈ contests) (supports : h ∈ contest.supporters) (front : h.2 = least contest.supporters (·.2)) :=
    closed h.1 (List.mem_flatMap.2 ⟨contest, listed, List.mem_map_of_mem (List.mem_filter.2 ⟨supports, decide_eq_true front⟩)⟩)
  obtain ⟨any, listed⟩ := List.exists_mem_of_ne_nil _ some
  obtain ⟨_, supports, _⟩ := won any listed
  obtain ⟨_, supports, front⟩ := least_mem (List.ne_nil_of_mem supports) (·.2)
  obtain ⟨_, opposing, first⟩ := least_mem (List.ne_nil_of_mem (backs listed supports front)) rank
  obtain ⟨contest, listed, among⟩ := List.mem_flatMap.1 opposing
  obtain ⟨g, front, rfl⟩ := List.mem_map.1 among
  obtain ⟨opposes, tied⟩ := List.mem_filter.1 front
  obtain ⟨h, supports, beats⟩ := won contest listed
  have := of_decide_eq_true tied; have := least_le (f := (·.2)) supports; have := beats g opposes
  have := first ▸ least_le (f := rank) (backs listed supports (by omega))
  omega

/-- Were `ψ` the levels over `unit`, each hypothesis that has one would spoil a contest, among those alone.
Each contest comes with the size of its training set. -/
def noPsiWins (contests : List (Contest × Nat)) (unit : Nat) (levels : List (Nat × Nat)) : Bool :=
  let (level, listed) := (Std.HashMap.ofList levels, levels.map (·.1))
  let has := Std.HashSet.ofList listed
  let spoilers := Std.HashSet.ofList <| (contests.filter (·.1.supporters.all (has.contains ·.1))).flatMap fun contest =>
    let total (h : Nat × Nat) := level.getD h.1 0 * contest.2 + h.2 * unit
    let best := least contest.1.supporters total
    (contest.1.opponents.filter (total · ≤ best)).map (·.1)
  0 < unit && listed ≠ [] && listed.all spoilers.contains

/-- The hypothesis whose `ψ` is least above its level still spoils its contest. -/
theorem noPsiWins_sound {contests : List (Contest × Nat)} {unit : Nat} {levels : List (Nat × Nat)} (ψ : Nat → Rat)
    (won : ∀ contest ∈ contests, ∃ h ∈ contest.1.supporters, ∀ g ∈ contest.1.opponents, h.2 + ψ h.1 * contest.2 < g.2 + ψ g.1 * contest.2) :
    ¬ noPsiWins contests unit levels := by
  have chain {pg ph lg lh mg mh m u : Rat} : (pg * u - lg) * m ≤ (ph * u - lh) * m → lg * m + mg * u ≤ lh * m + mh * u →
      ¬ (mh + ph * m) * u < (mg + pg * m) * u := by clear won; grind only
  simp only [noPsiWins, Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true, Std.HashSet.contains_ofList, List.contains_iff_mem]
  generalize Std.HashMap.ofList levels = level, levels.map (·.1) = listed
  rintro ⟨⟨positive, some⟩, spoil⟩
  obtain ⟨_, mem, lowest⟩ := exists_least (fun h => ψ h * unit - (level.getD h 0 : Nat)) some
  obtain ⟨contest, closed, among⟩ := List.mem_flatMap.1 (spoil _ mem)
  obtain ⟨g, spoils, rfl⟩ := List.mem_map.1 among
  simp only [List.mem_filter, List.all_eq_true, decide_eq_true_eq, List.contains_iff_mem] at closed spoils
  obtain ⟨h, supports, beats⟩ := won contest closed.1
  refine chain (Rat.mul_le_mul_of_nonneg_right (lowest _ (closed.2 h supports)) Rat.natCast_nonneg) ?_
    (Rat.mul_lt_mul_of_pos_right (beats g spoils.1) (Rat.natCast_pos.2 positive))
  exact_mod_cast Nat.le_trans spoils.2 (least_le supports)

def Context.clash (kind : Kind) (unit : Nat) (levels : List (Nat × Nat)) (hopes : List Hope) : Bool :=
  hopes.head?.any fun first =>
    if kind.scores then
      let contests := hopes.map fun hope => (c.sides hope, max hope.seen.length 1)
      (∀ hope ∈ hopes, kind.seesX → hope.x = first.x) && (contests.any (·.1.supporters = []) ||
        if kind.mustFit then noOrderWins (contests.map (·.1)) else noPsiWins contests unit levels)
    else
      (∀ hope ∈ hopes, hope.rival = none ∧ hope.y ∈ labels H s ∧ hope.seen = first.seen) && 0 < c.unavoidable kind (hopes.map (·.slot, 1))

theorem Kind.Has.no_clash {scores : Scores} {hopes : List Hope} {unit : Nat} {levels : List (Nat × Nat)} (has : kind.Has H s risk)
    (follows : kind.scores → c.Follows kind risk scores) (plain : s.loss = none) (all : ∀ hope ∈ hopes, hope.Holds H risk scores) :
    ¬ c.clash kind unit levels hopes := fun clash => by
  obtain ⟨first, head, clash⟩ := (Option.any_eq_true ..).1 clash
  split at clash <;> rw [Bool.and_eq_true, decide_eq_true_eq] at clash
  next scored =>
    obtain ⟨key, clash⟩ := clash
    have winner (hope) (mem : hope ∈ hopes) := (all hope mem).winner c (follows scored) plain
    rcases Bool.or_eq_true_iff.1 clash with alone | clash
    · obtain ⟨_, listed, none⟩ := List.any_eq_true.1 alone
      obtain ⟨hope, mem, rfl⟩ := List.mem_map.1 listed
      obtain ⟨_, supports, _⟩ := winner hope mem
      exact List.ne_nil_of_mem supports (of_decide_eq_true none)
    split at clash
    next mustFit =>
      obtain ⟨rank, R, small, eq⟩ := (follows scored).ranks mustFit first.x
      refine noOrderWins_sound rank (by simpa using List.ne_nil_of_mem (List.mem_of_head? head))
        (List.forall_mem_map.2 (List.forall_mem_map.2 fun hope mem => ?_)) clash
      obtain ⟨h, supports, beats⟩ := winner hope mem
      refine ⟨h, supports, fun g opposes => ?_⟩
      obtain ⟨one, two, _, _, lower⟩ := beats g opposes
      rw [eq _ _ (key hope mem), Rat.natCast_lt_natCast, ← Nat.not_le, lexical_le (small _ two) (small _ one)] at lower
      omega
    next free =>
      obtain ⟨ψ, eq⟩ := (follows scored).weighs (by simpa using free) first.x
      refine noPsiWins_sound ψ (List.forall_mem_map.2 fun hope mem => ?_) clash
      obtain ⟨h, supports, beats⟩ := winner hope mem
      refine ⟨h, supports, fun g opposes => ?_⟩
      obtain ⟨_, _, one, two, lower⟩ := beats g opposes
      rw [one, two]
      rwa [eq _ _ (key hope mem)] at lower
  next =>
    have pays := has.pays c (by simp [Kind.Suits, plain]) (slots := hopes.map (·.slot, 1)) (List.forall_mem_map.2 fun hope mem => (clash.1 hope mem).2.1)
    rw [sum_map, sum_eq_zero fun hope mem => by
      have right := all hope mem
      simp only [Hope.Holds, (clash.1 hope mem).1] at right
      simp [right]] at pays
    exact Rat.not_le.2 (Rat.mul_pos c.positive (Rat.natCast_pos.2 (of_decide_eq_true clash.2))) pays

end Oigsat
