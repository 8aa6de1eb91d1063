import Oigsat.Learner.Tables
import Oigsat.Risk.Draws
import Oigsat.Risk.Views
/-! Stored and fixed learners, replayed on one training set for each summary. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s)

structure Player (contender : Contender) where
  play : Play
  has : contender.Has H s play
  view : View
  good : Distribution → Labelled → Bool
  same : ∀ above task best one two, good task two → c.summary view one = c.summary view two →
    play (outcome above task best) one = play (outcome above task best) two

theorem mean_single {ι : Type} (item : ι) (value : ι → Rat) : mean [(item, 1)] value = value item := by
  have one : (1 : Rat)⁻¹ = 1 := by decide +kernel
  simp [mean, Rat.add_zero, Rat.div_def, one]

theorem outcome_le {above : Option Rat} {task : Distribution} {best : Rat} {one two : Predictor}
    (below : ∀ item ∈ task, one item.1.1 item.1.2 ≤ two item.1.1 item.1.2) : outcome above task best one ≤ outcome above task best two := by
  have := mean_le (items := task) (f := fun pair => one pair.1 pair.2) (g := fun pair => two pair.1 pair.2) below
  simp only [outcome]
  generalize (mean task fun pair => one pair.1 pair.2) = a, (mean task fun pair => two pair.1 pair.2) = b at this
  clear below
  cases above <;> grind

theorem Kind.Has.plays {kind : Kind} {risk : Risk} (has : kind.Has H s risk) :
    (Contender.kind kind).Has H s fun judge seen => judge fun x => risk ⟨seen, x, 0⟩ :=
  ⟨fun _ => [(risk, 1)], .inr ⟨risk, fun _ => rfl⟩, fun _ => ⟨by simp, List.forall_mem_singleton.2 has, fun _ => (mean_single ..).symm⟩⟩

/-- What is enough for an order or a `ψ` to see. -/
def Kind.sees (kind : Kind) (s : Setting) : View := if kind.mustFit ∧ !s.agnostic then .space else .losses

def Context.tellsScores (kind : Kind) (task : Distribution) (seen : Labelled) : Bool :=
  kind.sees s = .losses || let fit := c.all.filter (c.loss seen · = 0); ∀ item ∈ task, ∃ h ∈ fit, c.label h item.1.1 = item.1.2

theorem Kind.Has.same_outcome {kind : Kind} {risk : Risk} (has : kind.Has H s risk) (scores : kind.scores) (above : Option Rat) (task : Distribution)
    (best : Rat) (one two : Labelled) (good : c.tellsScores kind task two) (same : c.summary (kind.sees s) one = c.summary (kind.sees s) two) :
    outcome above task best (fun x => risk ⟨one, x, 0⟩) = outcome above task best fun x => risk ⟨two, x, 0⟩ := by
  by_cases losses : kind.sees s = .losses
  · simp only [has.by_losses c scores (losses ▸ same)]
  have mustFit : kind.mustFit := Classical.byContradiction fun free => losses (if_neg fun both => free both.1)
  have agree (item) (mem : item ∈ task) : risk ⟨one, item.1.1, 0⟩ item.1.2 = risk ⟨two, item.1.1, 0⟩ item.1.2 := by
    obtain ⟨h, fits, gives⟩ := of_decide_eq_true ((Bool.or_eq_true_iff.1 good).resolve_left (mt of_decide_eq_true losses)) item mem
    obtain ⟨row, fits⟩ := List.mem_filter.1 fits
    exact has.by_space c scores mustFit same (c.all_eq ▸ row) (of_decide_eq_true fits) (c.label_eq ▸ gives)
  exact Rat.le_antisymm (outcome_le fun item mem => le_of_eq (agree item mem)) (outcome_le fun item mem => le_of_eq (agree item mem).symm)

def Context.scorer {kind : Kind} (scores : kind.scores) (learner : OfKind H s kind) : Player c (.kind kind) :=
  { play := fun judge seen => judge fun x => learner.1 ⟨seen, x, 0⟩, has := learner.2.plays
    view := kind.sees s, good := c.tellsScores kind, same := learner.2.same_outcome c scores }

def Summary.key (summary : Summary) : List Nat := summary.seen.flatMap (fun pair => [pair.1, pair.2]) ++ summary.numbers

/-- The mark is no label, so some label is named in its place. That is no worse. -/
def Context.labelling (_ : Context H s) (lottery : Lottery) : Nat → Rat :=
  let known := labels H s
  drawing s (mend s known false (lottery.map fun entry => (entry.1.map fun y => if y ∈ known then y else known.headD 0, entry.2))) id

theorem Context.labelling_has (lottery : Decision → Lottery) : Kind.optimal.Has H s fun d => c.labelling (lottery d) :=
  fun _ => ⟨_, c.mend_isLottery c.sane.someLabel nodup_labels .., rfl⟩

def Context.answerer (view : View) (table : List Entry) : Player c (.kind .optimal) :=
  let table := byKey table
  let answer (key fit : List Nat) (x : Nat) : Lottery :=
    match table[key ++ [x]]? with
    | some entry => entry.lists.zip entry.numbers
    | none => [(((fit.map (c.label · x) ++ labels H s).eraseDups.filter (some · ≠ s.undefined)).take s.listSize, 1)]
  { play := fun judge seen =>
      let (key, fit) := ((c.summary view seen).key, c.all.filter (c.loss seen · = 0))
      judge fun x => c.labelling (answer key fit x)
    has := (c.labelling_has fun d => answer (c.summary view d.seen).key (c.all.filter (c.loss d.seen · = 0)) d.x).plays
    view, good := fun _ _ => true
    same := fun _ _ _ one two _ same => by
      rw [same, List.filter_congr fun h row => decide_eq_decide.2 (c.same_fits same h (c.all_eq ▸ row))] }

/-- The learner draws a pick for all test points. -/
def Context.picker {kind : Kind} (randomizes : kind.randomizes) (view : View) (rows : List (List Nat)) (table : List Entry) : Player c (.kind kind) :=
  let (table, rows) := (byKey table, rows.toArray.map List.toArray)
  let picks (summary : Summary) (best : List Nat) : Lottery :=
    let stored := table[summary.key]?.elim [] fun entry => entry.lists.zip entry.numbers
    if 0 < total stored then stored else [(best.take s.listSize, 1)]
  let predictor (best pick : List Nat) : Predictor := fun x =>
    if kind = .optimal then c.labelling [(pick.map fun h => if h < c.size then c.label h x else (rows.getD (h - c.size) #[]).getD x 0, 1)]
    else drawing s (mend s (if kind.mustFit then best else c.all) false [(pick, 1)]) (c.label · x)
  { play := fun judge seen => let best := c.best seen; mean (picks (c.summary view seen) best) fun pick => judge (predictor best pick)
    has := by
      refine ⟨fun seen => (picks (c.summary view seen) (c.best seen)).map fun pick => (fun d => predictor (c.best d.seen) pick.1 d.x, pick.2),
        .inl randomizes, fun seen => ⟨?_, List.forall_mem_map.2 fun pick _ => ?_, fun judge => by simp only [mean, sum_map]⟩⟩
      · simp only [sum_map, picks]
        split
        · assumption
        · simp
      have is (seen : Labelled) := c.mend_among kind seen false [(pick.1, 1)]
      simp only [predictor, Context.among, ← c.best_eq, c.all_eq, c.label_eq] at is ⊢
      rcases of_decide_eq_true randomizes with rfl | rfl | rfl
      · exact c.labelling_has _
      · exact fun seen => ⟨_, is seen, fun _ _ => rfl⟩
      · exact fun seen => ⟨_, is seen, fun _ _ => rfl⟩
    view
    good := fun _ seen => c.tellsBest view seen &&
      (kind ≠ .erm || let best := c.best seen; (picks (c.summary view seen) best).all (·.1.all (· ∈ best)))
    same := fun _ _ _ one two good same => by rw [same, c.same_best (Bool.and_eq_true_iff.1 good).1 same] }

def Context.naming (pick : List Nat) : Predictor := fun x y => c.step * least pick fun h => c.price (c.label h x) y

theorem Context.naming_eq : c.naming = Oigsat.naming H s := by
  funext pick x y
  rw [Oigsat.naming, c.drawing_single Nat.one_pos, Context.naming, c.label_eq]

/-- The one learner that the contender is. -/
abbrev Fixed (contender : Contender) := { player : Player c contender // ∀ play, contender.Has H s play → play = player.play }

def Context.firstFit : Fixed c .firstFit :=
  have eq : (fun judge seen => judge (c.naming ((c.best seen).take s.listSize)) : Play) =
      fun judge seen => judge (Oigsat.naming H s ((lowest H (byScore (totalLoss H s seen))).take s.listSize)) := by simp only [c.naming_eq, c.best_eq]
  ⟨{ play := fun judge seen => let pick := (c.best seen).take s.listSize; judge (c.naming pick)
     has := eq, view := s.forBest, good := fun _ => c.tellsBest s.forBest
     same := fun _ _ _ _ _ good same => by rw [c.same_best good same] }, fun _ has => Eq.trans has eq.symm⟩

def Context.worstErm : Fixed c .worstErm :=
  let worst (judge : Predictor → Rat) (best : List Nat) := ((combinations (min s.listSize best.length) best).map (judge <| c.naming ·)).max?.getD 0
  have has : Contender.worstErm.Has H s fun judge seen => worst judge (c.best seen) := fun judge seen => by
    simp only [c.best_eq, ← mem_combinations, ← c.naming_eq]
    obtain ⟨_, any, _⟩ := exists_combination (l := c.best seen) (items := []) nofun (Nat.zero_le _) (Nat.min_le_right s.listSize _)
    exact ⟨List.mem_map.1 (max?_spec _ (by simpa using List.ne_nil_of_mem any)).1, fun _ => le_max? (judge <| c.naming ·)⟩
  ⟨{ play := fun judge seen => worst judge (c.best seen), has, view := s.forBest, good := fun _ => c.tellsBest s.forBest
     same := fun _ _ _ _ _ good same => by rw [c.same_best good same] }, fun _ also => funext fun judge => funext fun seen => by
    obtain ⟨⟨one, full, eq⟩, most⟩ := has judge seen
    obtain ⟨⟨two, fills, same⟩, bound⟩ := also judge seen
    exact Rat.le_antisymm (same ▸ most two fills) (Rat.le_trans (le_of_eq eq.symm) (bound one full))⟩

def Context.majority : Fixed c .majority :=
  let play : Play := fun judge seen =>
    let (one, two) := ((seen.length + 2) / 3, (seen.length + 1) / 3)
    let first part := (c.best part).headD 0
    let (f, g, h) := (first (seen.take one), first ((seen.drop one).take two), first (seen.drop (one + two)))
    judge fun x => cost s (if c.label g x = c.label h x then c.label g x else c.label f x)
  have has : Contender.majority.Has H s play := by simp only [Contender.Has, play, c.best_eq, c.label_eq]
  ⟨{ play, has, view := .sequence, good := fun _ _ => true
     same := fun _ _ _ one two _ same => by rw [← c.sequence_eq one, same, c.sequence_eq] }, fun _ also => Eq.trans also (Eq.symm has)⟩

def Context.fixed : (contender : Contender) → Attempt (Fixed c contender)
  | .firstFit => pure c.firstFit
  | .worstErm => pure c.worstErm
  | .majority => ensure (s.listSize = 1) "a majority gives no list" *> pure c.majority
  | .kind _ => invalid unsuited

def Context.player : (contender : Contender) → Strategy → Attempt (Player c contender)
  | contender, .replay => (·.val) <$> c.fixed contender
  | .kind .optimal, .answers view table => do
    ensure (s.style = .randomized || table.all (·.lists.length = 1)) "a chance of error needs whole predictors"
    return c.answerer view table
  | .kind kind, .picks view rows table => do
    ensure (rows.isEmpty || kind = .optimal) "a proper learner has other rows"
    return c.picker (← require _ unsuited).down view rows table
  | .kind kind, .preferences table => do
    ensure (table.all (·.key.length = if kind.seesX then 1 else 0)) "a key is wrong"
    return c.scorer (← require _ unsuited).down (← c.ranker kind table)
  | .kind kind, .psi unit table => do
    -- One ψ is also one for each test point.
    let table := if let (true, [entry@⟨[], _, _⟩]) := (kind.seesX, table) then (List.range H.points.length).map ({ entry with key := [·] }) else table
    return c.scorer (← require _ unsuited).down (← c.weighing kind unit table)
  | _, _ => invalid unsuited

def Context.bestError (task : Distribution) : Rat :=
  (c.all.map fun h => c.step * (∑ item ∈ task, item.2 * c.price (c.label h item.1.1) item.1.2 : Nat) / total task).min?.getD 0

theorem Context.bestError_eq (task : Distribution) : c.bestError task = Oigsat.bestError H s task := by
  simp only [Context.bestError, Oigsat.bestError, c.priced, mean_mul, c.all_eq, c.label_eq]
  simp only [mean_eq, weigh, cast_sum (fun item : (Nat × Nat) × Nat => item.2 * _), Rat.natCast_mul, Rat.div_def, Rat.mul_assoc]

variable {c} in
def Player.risks {contender : Contender} (player : Player c contender) (m : Nat) (above : Option Rat) : (tasks : List Distribution) →
    Attempt { risks : List Rat // (tasks.map fun task => expected task m (player.play (outcome above task (bestError H s task)))) = risks }
  | [] => pure ⟨[], rfl⟩
  | task :: tasks => do
    let best := c.bestError task
    let ⟨risk, eq⟩ ← bySummaries (c.add player.view) (c.start player.view) task m (player.play (outcome above task best))
      (player.good task) (player.same _ _ _)
    let ⟨risks, others⟩ ← player.risks m above tasks
    return ⟨risk :: risks, by rw [List.map_cons, others, ← c.bestError_eq, ← eq]⟩

variable {c} in
def Player.value {trial : Trial} (player : Player c trial.contender) : Attempt { value : Rat // trial.value H s player.play = value } := do
  let ⟨risks, eq⟩ ← player.risks trial.m trial.above trial.tasks
  return ⟨trial.prior.elim (risks.max?.getD 0) fun prior => mean (risks.zip prior) id, by
    subst eq
    unfold Trial.value
    cases trial.prior
    · rfl
    · simp only [Option.elim, mean, List.zip_map_left, sum_map]; rfl⟩

end Oigsat
