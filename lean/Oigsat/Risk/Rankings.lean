import Oigsat.Risk.Forks
import Oigsat.Risk.Players
/-! The witness `every ranking`: a risk is a weighted sum over slots, and the sweep tries every way to answer them. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {risk : Risk} {q : Nat}

/-- A risk as a sum over slots. -/
structure Spread where
  slots : Weighted Slot
  scale : Nat
  credit : Rat

def Spread.value (spread : Spread) (risk : Risk) : Rat := weigh spread.slots (·.risk risk) / spread.scale - spread.credit

def riskOn (H : Class) (s : Setting) (m : Nat) (risk : Risk) (task : Distribution) : Rat :=
  expected task m fun seen => outcome none task (bestError H s task) fun x => risk ⟨seen, x, 0⟩

def Context.spreads (scores : kind.scores) (m : Nat) : (tasks : List Distribution) →
    Attempt { spreads : List Spread // ∀ risk, kind.Has H s risk → tasks.map (riskOn H s m risk) = spreads.map (·.value risk) }
  | [] => pure ⟨[], fun _ _ => rfl⟩
  | task :: tasks => do
    let ⟨sets, sums⟩ ← representatives (c.add (kind.sees s)) (c.start (kind.sees s)) task m (c.tellsScores kind task)
    let ⟨whole, positive⟩ := (← require (total task ^ m = total sets ∧ 0 < total sets) "a task is empty").down
    limit (sets.length * task.length * c.size ≤ 30000000) "there are too many training sets"
    let slots : Weighted Slot := sets.flatMap fun seen => task.map fun item => (⟨⟨seen.1, item.1.1, 0⟩, item.1.2⟩, seen.2 * item.2)
    let ⟨others, eq⟩ ← spreads scores m tasks
    return ⟨⟨slots, total task * total sets, c.bestError task⟩ :: others, fun risk has => by
      rw [List.map_cons, List.map_cons, eq risk has, riskOn, sums _ (has.same_outcome c scores _ _ _), whole, ← mean_eq]
      refine congrArg (· :: _) ?_
      have : weigh slots (·.risk risk) = weigh task fun pair => weigh sets fun seen => risk ⟨seen, pair.1, 0⟩ pair.2 := by
        rw [weigh_comm]
        simp only [weigh, slots, sum_flatMap, sum_map, Rat.natCast_mul, mul_sum, Rat.mul_assoc, Slot.risk]
      simp only [outcome, mean_sub, mean_const positive, Spread.value, this, c.bestError_eq]
      rw [mean_eq, weigh_mean, mean_eq, Rat.natCast_mul]
      simp only [Rat.div_def, Rat.inv_mul_rev]
      exact congrArg (· - _) (by ac_rfl)⟩

def Spread.mixed (spreads : Weighted Spread) : Attempt { mix : Spread // ∀ risk, mix.value risk = mean spreads (·.value risk) } := do
  let common := spreads.foldl (·.lcm ·.1.scale) 1
  let ⟨positive, divides⟩ := (← require (0 < common ∧ ∀ own ∈ spreads, common / own.1.scale * own.1.scale = common) "a task is empty").down
  let slots := spreads.flatMap fun own => own.1.slots.map fun slot => (slot.1, own.2 * (common / own.1.scale * slot.2))
  return ⟨⟨slots, total spreads * common, mean spreads (·.credit)⟩, fun risk => by
    have : weigh slots (·.risk risk) = weigh spreads fun own => common * (weigh own.slots (·.risk risk) / own.scale) := by
      simp only [weigh, slots, sum_flatMap, sum_map, Rat.natCast_mul, Rat.mul_assoc, ← mul_sum]
      refine sum_congr fun own mem => congrArg _ ?_
      have some : 0 < own.1.scale := Nat.pos_of_mul_pos_left ((divides own mem).symm ▸ positive)
      conv => rhs; rw [← divides own mem, Rat.natCast_mul, Rat.mul_assoc, Rat.mul_comm own.1.scale, Rat.div_mul_cancel (Rat.ne_of_gt (Rat.natCast_pos.2 some))]
    simp only [Spread.value, mean_sub, this, weigh_mul]
    refine congrArg (· - _) ?_
    rw [mean_eq, Rat.natCast_mul, Rat.mul_comm common, Rat.div_def, Rat.inv_mul_rev, ← Rat.mul_assoc, ← Rat.div_def _ common,
      Rat.mul_div_cancel (Rat.ne_of_gt (Rat.natCast_pos.2 positive)), ← Rat.div_def]⟩

theorem group_spec {ι κ : Type} [DecidableEq κ] [Hashable κ] (key : ι → κ) (items : List ι) :
    (∀ some ∈ group key items, ∃ own, ∀ x ∈ some, x ∈ items ∧ key x = own) ∧ ∀ f : ι → Rat,
        (∑ some ∈ group key items, sumOver some f) = sumOver items f := by
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq key items
  rw [eq]
  exact ⟨List.forall_mem_map.2 fun own _ => ⟨own, by simp⟩, fun f => by rw [sum_map, ← sum_by_key key nodup fun x inside => (mem _).2 ⟨x, inside, rfl⟩]⟩

/-- Whichever ranking the learner follows, one of the risks is at least `α`. -/
def Context.someReaches (scores : kind.scores) (suits : kind.Suits s) (m : Nat) (spread : Fin q → Spread) (α : Rat) :
    Checked (∀ risk, kind.Has H s risk → ∃ i, α ≤ (spread i).value risk) := do
  let stakes : List (Stake q) := (List.finRange q).flatMap fun i => (spread i).slots.map fun slot => ⟨slot.1, i, slot.2⟩
  let ⟨known⟩ ← require (∀ stake ∈ stakes, stake.y ∈ labels H s ∧ stake.seen.length = m) "a task has an undefined label"
  let key (stake : Stake q) := if kind.seesX then stake.x else 0
  let rankings := (group key stakes).map fun some => (group (c.offers kind ·.toDecision) some).map (c.fork kind)
  let floor (i : Fin q) : Nat := ∑ forks ∈ rankings, ∑ fork ∈ forks, fork.floor[i.val]
  let need : Loads q := .ofFn fun i => ((α + (spread i).credit) * (spread i).scale / c.step).ceil.toNat - floor i
  let ⟨enough⟩ ← require (∀ i, α ≤ c.step * (need[i.val] + floor i : Nat) / (spread i).scale - (spread i).credit) "a task is empty"
  match ends : sweepAll kind.mustFit s.listSize need rankings [.replicate q 0] with
  | none => Except.error (Failure.unproved "a search through so many rankings")
  | some (_ :: _) => invalid "some ranking stays below the bound"
  | some [] => return ⟨fun risk has => Classical.byContradiction fun none => by
    have owes : ∀ forks ∈ rankings, ∃ clock : Clock kind.mustFit, ∀ fork ∈ forks, c.Owes risk clock fork := by
      refine List.forall_mem_map.2 fun some listed => ?_
      obtain ⟨x, keyed⟩ := (group_spec key stakes).1 some listed
      obtain ⟨clock, follows⟩ := has.clock c scores m x
      refine ⟨clock, List.forall_mem_map.2 fun alike listed => ?_⟩
      obtain ⟨_, offers⟩ := (group_spec _ some).1 alike listed
      refine c.owes suits (fun one a two b => (offers one a).2.trans (offers two b).2.symm) fun stake mem => ?_
      obtain ⟨inside, own⟩ := keyed stake (offers stake mem).1
      exact ⟨(known stake inside).1, follows _ (known stake inside).2 fun sees => (if_pos sees).symm.trans own⟩
    have paid (i : Fin q) : (∑ forks ∈ rankings, ∑ fork ∈ forks, c.staked risk fork.stakes i) = weigh (spread i).slots (·.risk risk) / c.step := by
      simp only [rankings, sum_map, Context.fork, Context.staked, (group_spec _ _).2]
      simp only [stakes, sum_flatMap, sum_map]
      rw [← sum_single (List.nodup_finRange q) (List.mem_finRange i) fun j => weigh (spread j).slots (·.risk risk) / c.step]
      refine sum_congr fun j _ => ?_
      by_cases own : j = i
      · simp only [own, if_true, weigh, sum_div]
        simp only [Rat.div_def, Rat.mul_assoc]
      · simp [own, Ne.symm own]
    refine c.sweepAll_sound owes (loads := .replicate q 0) (.head _) (fun i => Rat.not_le.1 fun reached => none ⟨i, Rat.le_trans (enough i) ?_⟩) ends
    unfold Context.beyond at reached
    simp only [sum_sub, paid, ← cast_sum, Vector.getElem_replicate] at reached
    rw [Spread.value, Rat.sub_eq_add_neg, Rat.sub_eq_add_neg, Rat.add_le_add_right]
    refine div_le_div ?_ _
    rw [← Rat.div_mul_cancel (a := weigh _ _) (Rat.ne_of_gt c.positive), Rat.mul_comm _ c.step, c.steps_le, Rat.natCast_add]
    exact (Rat.le_sub_iff ..).1 (by simpa [Rat.zero_add] using reached)⟩

/-- The spreads of the tasks, or of their mean. None is above the question's value. -/
def Context.spreadsOf (scores : kind.scores) (trial : Trial) (plain : trial.above = none) :
    Attempt { spreads : List Spread // ∀ risk, kind.Has H s risk → ∀ spread ∈ spreads,
      spread.value risk ≤ trial.value H s fun judge seen => judge fun x => risk ⟨seen, x, 0⟩ } := do
  let ⟨spreads, eq⟩ ← c.spreads scores trial.m trial.tasks
  if worst : trial.prior = none then
    return ⟨spreads, fun risk has spread mem => by
      simp only [Trial.value, worst, plain]
      exact Rat.le_trans (le_max? (·.value risk) mem) (le_of_eq (by rw [← eq risk has]; rfl))⟩
  else
    let ⟨mix, value⟩ ← Spread.mixed (spreads.zip (trial.prior.getD []))
    return ⟨[mix], fun risk has => List.forall_mem_singleton.2 (le_of_eq (by
      obtain ⟨prior, given⟩ := Option.ne_none_iff_exists'.1 worst
      have zipped {ι : Type} (items : List ι) (f : ι → Rat) : mean (items.zip prior) f = mean ((items.map f).zip prior) id := by
        simp only [mean, List.zip_map_left, sum_map]; rfl
      simp only [Trial.value, given, plain, value, Option.getD_some]
      rw [zipped spreads, ← eq risk has, ← zipped]
      rfl))⟩

def Context.byRankings (trial : Trial) (named : trial.contender = .kind kind) (α : Rat) : Attempt (Floor (trial.Passed H s)) := do
  let ⟨scores⟩ ← require kind.scores unsuited
  let ⟨suits⟩ ← require (kind.Suits s) "a loss goes with no list"
  let ⟨plain⟩ ← require (trial.above = none) "a chance of error does not split into decisions"
  let ⟨spreads, below⟩ ← c.spreadsOf scores trial plain
  let quick := spreads.toArray
  let ⟨reaches⟩ ← c.someReaches scores suits trial.m (fun i : Fin quick.size => quick[i.val]) α
  return ⟨α, fun _ ⟨play, has, passes⟩ => by
    obtain ⟨lots, fixed, plays⟩ := named ▸ has
    obtain ⟨risk, only⟩ := fixed.resolve_left (by cases kind <;> cases scores <;> decide)
    simp only [only, List.forall_mem_singleton, mean_single] at plays
    obtain rfl : play = _ := funext fun judge => funext fun seen => (plays seen).2.2 judge
    obtain ⟨i, reached⟩ := reaches risk (plays []).2.1
    exact Rat.le_trans reached (Rat.le_trans (below risk (plays []).2.1 _ (List.getElem_mem i.2)) passes)⟩

end Oigsat
