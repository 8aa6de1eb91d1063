import Oigsat.Risk.Rankings
import Oigsat.Risk.Replies
/-! The witness `prior`: the worst task has at least the mean risk, and no learner's mean is below the best reply's. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {n : Nat} {task : Fin n → Distribution} {above : Option Rat}

/-- The tasks' weights; and for `erm`, while some task has any, what tells the hypotheses of least loss. -/
def Context.learn (kind : Kind) (mix : Mixture task) (pair : Nat × Nat) (before : Weighted (Fin n) × Summary) : Weighted (Fin n) × Summary :=
  let weights := mix.update pair before.1
  (weights, if kind = .erm ∧ weights ≠ [] then c.add s.forBest pair before.2 else {})

theorem Context.learn_eq (mix : Mixture task) (prior : Weighted (Fin n)) (seen : Labelled) :
    (seen.foldr (c.learn kind mix) (prior, c.start s.forBest)).1 = seen.foldr mix.update prior ∧
      (kind = .erm → seen.foldr mix.update prior ≠ [] → (seen.foldr (c.learn kind mix) (prior, c.start s.forBest)).2 = c.summary s.forBest seen) := by
  induction seen with
  | nil => exact ⟨rfl, fun _ _ => rfl⟩
  | cons pair seen ih =>
    simp only [List.foldr_cons, Context.summary]
    generalize seen.foldr (c.learn kind mix) _ = before at ih
    simp only [Context.learn, ih.1]
    exact ⟨trivial, fun erm some => by rw [if_pos ⟨erm, some⟩, ih.2 erm fun none => some (by rw [none]; rfl)]⟩

/-- A bound on the weighted risks of every learner of the kind. -/
def Context.bestReply (mix : Mixture task) (reply : Reply c kind above task) (prior : Weighted (Fin n)) (m : Nat) :
    Attempt { value : Rat // ∀ play, (Contender.kind kind).Has H s play →
      value ≤ weigh prior fun t => expected (task t) m (play (outcome above (task t) (Oigsat.bestError H s (task t)))) } := do
  let value (seen : Labelled) : Rat :=
    let weights := seen.foldr mix.update prior
    if weights = [] then 0 else reply.1 weights (c.pool kind seen)
  let ⟨result, eq⟩ ← bySummaries (c.learn kind mix) (prior, c.start s.forBest) mix.pairs m value
    (fun seen => kind = .erm → seen.foldr mix.update prior ≠ [] → c.tellsBest s.forBest seen) fun one two good same => by
      obtain ⟨first, second⟩ := And.intro (c.learn_eq (kind := kind) mix prior one) (c.learn_eq (kind := kind) mix prior two)
      have weights := first.1.symm.trans (same ▸ second.1)
      simp only [value, Context.pool, weights]
      refine ite_congr rfl (fun _ => rfl) fun some => congrArg _ (ite_congr rfl (fun erm => ?_) fun _ => rfl)
      exact c.same_best (of_decide_eq_true good erm some) ((first.2 erm (weights ▸ some)).symm.trans (same ▸ second.2 erm some))
  return ⟨result / mix.ratio ^ m, fun play ⟨lots, _, plays⟩ => by
    have positive : 0 < mix.ratio := Rat.mul_pos (Rat.natCast_pos.2 mix.positive.1) (Rat.inv_pos.2 (Rat.natCast_pos.2 mix.positive.2))
    refine div_le_of_le_mul (Rat.pow_pos positive) ?_
    rw [Rat.mul_comm, ← mix.expected_eq, ← eq]
    refine expected_le fun seen => ?_
    obtain ⟨tickets, has, draws⟩ := plays seen
    simp only [value]
    split
    next none => rw [none]; exact Rat.le_refl
    simp only [draws]
    rw [weigh_mean, ← mean_const tickets (reply.1 _ _)]
    exact mean_le fun lot mem => reply.2 lot.1 (has lot mem) ..⟩

/-- The tasks by their numbers, with weights under which the mean risk is at most the question's value. -/
structure Trial.Prior (H : Class) (s : Setting) (trial : Trial) (n : Nat) where
  task : Fin n → Distribution
  weights : Weighted (Fin n)
  below : ∀ play, mean weights (fun t => expected (task t) trial.m (play (outcome trial.above (task t) (bestError H s (task t)))))
    ≤ trial.value H s play

def Trial.weighted (H : Class) (s : Setting) (trial : Trial) (weights : List Nat) : Attempt (trial.Prior H s trial.tasks.length) := do
  let wrong := "the weights are wrong, or not the question's prior"
  let tasks := trial.tasks.toArray
  let task (t : Fin trial.tasks.length) : Distribution := tasks[t.val]'t.2
  let prior : Weighted (Fin trial.tasks.length) := (List.finRange trial.tasks.length).zip weights
  let ⟨positive⟩ ← require (0 < total prior) wrong
  let ⟨own⟩ ← require (trial.prior = none ∨ trial.prior = some weights) wrong
  return ⟨task, prior, fun play => by
    rcases own with own | own <;> simp only [Trial.value, own]
    · rw [← mean_const positive (Option.getD ..)]
      exact mean_le fun entry _ => le_max? (fun task => expected task trial.m (play (outcome trial.above task (bestError H s task))))
        (List.getElem_mem entry.1.2)
    · have listed : (List.finRange trial.tasks.length).map task = trial.tasks := List.ext_getElem (by simp) (by simp [task, tasks])
      conv => rhs; rw [← listed, List.zip_map_left]
      simp only [mean, sum_map]
      exact Rat.le_refl⟩

def Context.byPrior (trial : Trial) (named : trial.contender = .kind kind) (weights : List Nat) : Attempt (Floor (trial.Passed H s)) := do
  let ⟨suits⟩ ← require (kind.Suits s) "a loss goes with no list"
  let prior ← trial.weighted H s weights
  let mix ← Mixture.of prior.task
  let ⟨value, bound⟩ ← c.bestReply mix (← c.reply suits mix trial.above) prior.weights trial.m
  return ⟨value / total prior.weights, fun _ ⟨play, has, passes⟩ =>
    Rat.le_trans (div_le_div (bound play (named ▸ has)) _) (Rat.le_trans (prior.below play) passes)⟩

def Context.checkHardness (trial : Trial) (α : Rat) : Hardness → Attempt (Floor (trial.Passed H s))
  | .prior weights => match named : trial.contender with | .kind _ => c.byPrior trial named weights | _ => invalid unsuited
  | .everyRanking => match named : trial.contender with | .kind _ => c.byRankings trial named α | _ => invalid unsuited
  | .replay => do
    let ⟨player, only⟩ ← c.fixed trial.contender
    let ⟨value, eq⟩ ← player.value
    return ⟨value, fun _ ⟨play, has, passes⟩ => eq ▸ only play has ▸ passes⟩

def Context.checkStrategy (trial : Trial) (α : Rat) (strategy : Strategy) : Checked (trial.Passed H s α) := do
  let player ← c.player trial.contender strategy
  let ⟨value, eq⟩ ← player.value
  let ⟨passes⟩ ← require (value ≤ α) s!"the learner's risk is {value}, more than {α}"
  return ⟨player.play, player.has, eq ▸ passes⟩

end Oigsat
