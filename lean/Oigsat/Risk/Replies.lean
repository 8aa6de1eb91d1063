import Oigsat.Learner.Weights
import Oigsat.Risk.Mixture
import Oigsat.Risk.Players
/-! The least that a learner of a kind pays after one training set, if it knows the tasks' weights. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {risk : Risk} {n : Nat} {task : Fin n → Distribution}

/-- Whether it answers all test points by one pick. Every other kind is taken to be free. -/
abbrev Kind.IsProper (kind : Kind) : Prop := kind = .proper ∨ kind = .erm

def Context.pool (kind : Kind) (seen : Labelled) : List Nat := if kind = .erm then c.best seen else c.all

theorem Kind.Has.proper (has : kind.Has H s risk) (proper : kind.IsProper) (seen : Labelled) :
    ∃ lottery, IsLottery s (c.pool kind seen) false lottery ∧ ∀ x, risk ⟨seen, x, 0⟩ = drawing s lottery (c.label · x) := by
  rw [Context.pool, ← c.best_eq, c.all_eq, c.label_eq]
  rcases proper with rfl | rfl <;> exact (has seen).imp fun _ => And.imp_right (· · 0)

include c in
/-- No learner does better than some lottery on labels. -/
theorem Kind.Has.free (has : kind.Has H s risk) (suits : kind.Suits s) (d : Decision) :
    ∃ lottery, IsLottery s (labels H s) false lottery ∧ ∀ y ∈ labels H s, drawing s lottery id y ≤ risk d y := by
  obtain ⟨lottery, ⟨tickets, single, entries⟩, below⟩ := has.lottery c suits d
  have (option : Nat) : ∃ z ∈ labels H s, option ∈ c.options kind d → ∀ y ∈ labels H s, c.price z y ≤ c.price (c.says kind d.x option) y := by
    by_cases known : c.says kind d.x option ∈ labels H s
    · exact ⟨_, known, fun _ _ _ => Nat.le_refl _⟩
    obtain ⟨z, any⟩ := List.exists_mem_of_ne_nil _ c.sane.someLabel
    refine ⟨z, any, fun offered y mem => ?_⟩
    have plain : s.loss = none := Option.not_isSome_iff_eq_none.1 fun loss => known (by
      unfold Context.says
      split
      next names => rwa [Context.options, if_pos names] at offered
      next => simp [mem_labels, c.sane.label_lt, (c.sane.loss loss).2])
    rw [c.price_eq plain, c.price_eq plain, if_neg fun same : c.says kind d.x option = y => known (same ▸ mem)]
    split <;> omega
  obtain ⟨label, spec⟩ := Classical.axiomOfChoice this
  refine ⟨lottery.map fun entry => (entry.1.map label, entry.2),
    ⟨by simpa using tickets, by simpa using single, List.forall_mem_map.2 fun entry mem => ?_⟩,
    fun y known => Rat.le_trans ?_ (below d rfl y known)⟩
  · obtain ⟨_, some, short, _⟩ := entries entry mem
    exact ⟨List.forall_mem_map.2 fun option _ => (spec option).1, by simpa using some, by simpa using short, nofun⟩
  simp only [c.drawing_eq, sum_map]
  refine div_le_div (c.steps_le.2 (Rat.natCast_le_natCast.2 (sum_le_sum fun entry mem => Nat.mul_le_mul_left _ ?_))) _
  obtain ⟨option, picked, eq⟩ := least_mem (entries entry mem).2.1 fun h => c.price (c.says kind d.x h) y
  exact eq ▸ Nat.le_trans (least_le (List.mem_map_of_mem picked)) ((spec option).2 ((entries entry mem).1 option picked) y known)

/-- From the tasks' weights and the hypotheses that may be picked, a bound on the weighted outcomes. -/
abbrev Reply (kind : Kind) (above : Option Rat) (task : Fin n → Distribution) :=
  { reply : Weighted (Fin n) → List Nat → Rat // ∀ risk, kind.Has H s risk → ∀ weights seen,
    reply weights (c.pool kind seen) ≤ weigh weights fun t => outcome above (task t) (bestError H s (task t)) fun x => risk ⟨seen, x, 0⟩ }

/-- A true error is a sum over the test points, so the pairs count as weighted slots. -/
def Context.meanReply (suits : kind.Suits s) (mix : Mixture task) : Attempt (Reply c kind none task) := do
  let ⟨known⟩ ← require (∀ item ∈ mix.pairs, item.1.2 ∈ labels H s) "a task has an undefined label"
  let bests := Vector.ofFn fun t => c.bestError (task t)
  let slots (weights : Weighted (Fin n)) : List (Slot × Nat) :=
    mix.pairs.map fun item => (⟨⟨[], item.1.1, 0⟩, item.1.2⟩, item.2 * total (mix.update item.1 weights))
  let paid (weights : Weighted (Fin n)) (pool : List Nat) : Nat :=
    if kind.IsProper then bestList s.listSize pool (slots weights) fun slot h => c.price (c.label h slot.x) slot.y
    else c.unavoidable .optimal (slots weights)
  return ⟨fun weights pool => c.step * paid weights pool / mix.common - weigh weights (bests[·.val]), fun risk has weights seen => by
    have pays : c.step * paid weights (c.pool kind seen) ≤ ∑ test ∈ slots weights, test.2 * risk ⟨seen, test.1.x, 0⟩ test.1.y := by
      simp only [paid]
      split
      next proper =>
        obtain ⟨lottery, is, follows⟩ := has.proper c proper seen
        simpa only [follows] using c.lottery_pays is (slots weights) fun x h => c.label h x
      obtain ⟨lottery, spec⟩ := Classical.axiomOfChoice fun d : Decision => has.free c suits ⟨seen, d.x, 0⟩
      have free : Kind.optimal.Has H s fun d => drawing s (lottery d) id := fun d => ⟨_, (spec d).1, rfl⟩
      have known : ∀ test ∈ slots weights, test.1.y ∈ labels H s := List.forall_mem_map.2 known
      exact Rat.le_trans (free.pays c (fun loss => ⟨(suits loss).1, nofun⟩) known)
        (sum_le_sum fun test mem => Rat.mul_le_mul_of_nonneg_left ((spec _).2 _ (known test mem)) Rat.natCast_nonneg)
    have regrouped : (∑ test ∈ slots weights, test.2 * risk ⟨seen, test.1.x, 0⟩ test.1.y) =
        mix.common * weigh weights fun t => mean (task t) fun pair => risk ⟨seen, pair.1, 0⟩ pair.2 := by
      rw [← mix.weigh_pairs]
      simp only [slots, sum_map, weigh, Rat.natCast_mul, Rat.mul_assoc]
      refine sum_congr fun item _ => congrArg _ ?_
      rw [total, cast_sum, Rat.mul_comm, mul_sum]
      exact sum_congr fun _ _ => Rat.mul_comm ..
    simp only [outcome, weigh_sub, bests, Vector.getElem_ofFn, c.bestError_eq]
    rw [Rat.sub_eq_add_neg, Rat.sub_eq_add_neg]
    exact Rat.add_le_add_right.2 (div_le_of_le_mul (Rat.natCast_pos.2 mix.positive.1) (Rat.mul_comm mix.common _ ▸ regrouped ▸ pays))⟩

/-- Each way to give the points one option each. -/
def assignments (options : List (List Nat)) : List Nat → List (Nat → List Nat)
  | [] => [fun _ => []]
  | x :: points => (assignments options points).flatMap fun rest => options.map fun own z => if z = x then own else rest z

theorem exists_assignment {options : List (List Nat)} {wanted : Nat → List Nat} (offered : ∀ x, wanted x ∈ options) (points : List Nat) :
    ∃ own ∈ assignments options points, ∀ x ∈ points, own x = wanted x := by
  induction points with
  | nil => exact ⟨_, .head _, nofun⟩
  | cons x points ih =>
    obtain ⟨rest, mem, agrees⟩ := ih
    exact ⟨_, List.mem_flatMap.2 ⟨rest, mem, List.mem_map_of_mem (offered x)⟩, fun z inside => by split <;> simp_all⟩

/-- A learner that does not draw does no better than some full list. -/
theorem Context.exists_full {among : List Nat} {lottery : Lottery} (is : IsLottery s among false lottery) (sure : s.style ≠ .randomized) :
    ∃ pick ∈ combinations (min s.listSize among.length) among, ∀ says y,
        c.step * (least pick fun h => c.price (says h) y) ≤ drawing s lottery says y := by
  obtain ⟨⟨own, tickets⟩, rfl⟩ := List.length_eq_one_iff.1 (is.2.1.resolve_left sure)
  obtain ⟨offered, some, short, _⟩ := is.2.2 _ (.head _)
  obtain ⟨pick, listed, covers⟩ := exists_cover offered short
  refine ⟨pick, listed, fun says y => ?_⟩
  obtain ⟨h, mem, eq⟩ := least_mem some fun h => c.price (says h) y
  rw [c.drawing_single (by simpa using is.1), c.steps_le, Rat.natCast_le_natCast, ← eq]
  exact least_le (f := fun h => c.price (says h) y) (covers h mem)

/-- Whether a true error is above a number depends on the whole predictor, so each is tried. -/
def Context.wholeReply (suits : kind.Suits s) (above : Option Rat) (task : Fin n → Distribution) : Attempt (Reply c kind above task) := do
  let ⟨sure⟩ ← require (s.style ≠ .randomized) unsuited
  let points := distinct ((List.finRange n).flatMap fun t => (task t).map (·.1.1))
  let ⟨known⟩ ← require (∀ t, ∀ item ∈ task t, item.1.2 ∈ labels H s) "a task has an undefined label"
  let lists (among : List Nat) := combinations (min s.listSize among.length) among
  limit (kind.IsProper || (lists (labels H s)).length ^ points.length * n ≤ 10000000) "there are too many predictors"
  let bests := Vector.ofFn fun t => c.bestError (task t)
  let outcomes (pool : List Nat) : List (Vector Rat n) :=
    let predictors : List Predictor := if kind.IsProper then (lists pool).map c.naming
      else (assignments (lists (labels H s)) points).map fun own x y => c.step * least (own x) (c.price · y)
    predictors.map fun predictor => .ofFn fun t => outcome above (task t) bests[t.val] predictor
  let always := outcomes (if kind = .erm then [] else c.all)
  return ⟨fun weights pool => ((if kind = .erm then outcomes pool else always).map fun own => weigh weights (own[·.val])).min?.getD 0,
    fun risk has weights seen => by
    have same : (if kind = .erm then outcomes (c.pool kind seen) else always) = outcomes (c.pool kind seen) := by
      simp only [always, Context.pool]; split <;> rfl
    obtain ⟨own, mem, below⟩ : ∃ own ∈ outcomes (c.pool kind seen), ∀ t : Fin n,
        own[t.val] ≤ outcome above (task t) (Oigsat.bestError H s (task t)) fun x => risk ⟨seen, x, 0⟩ := by
      simp only [outcomes, bests, Vector.getElem_ofFn, c.bestError_eq]
      split
      next proper =>
        obtain ⟨lottery, is, follows⟩ := has.proper c proper seen
        obtain ⟨pick, listed, below⟩ := c.exists_full is sure
        refine ⟨_, List.mem_map_of_mem (List.mem_map_of_mem listed), fun t => ?_⟩
        rw [Vector.getElem_ofFn]
        exact outcome_le fun item _ => follows _ ▸ below (c.label · item.1.1) _
      have (x : Nat) : ∃ pick ∈ lists (labels H s), ∀ y ∈ labels H s, c.step * least pick (c.price · y) ≤ risk ⟨seen, x, 0⟩ y :=
        have ⟨_, is, better⟩ := has.free c suits ⟨seen, x, 0⟩
        have ⟨pick, listed, below⟩ := c.exists_full is sure
        ⟨pick, listed, fun y known => Rat.le_trans (below id y) (better y known)⟩
      obtain ⟨wanted, spec⟩ := Classical.axiomOfChoice this
      obtain ⟨own, listed, agrees⟩ := exists_assignment (fun x => (spec x).1) points
      refine ⟨_, List.mem_map_of_mem (List.mem_map_of_mem listed), fun t => ?_⟩
      rw [Vector.getElem_ofFn]
      refine outcome_le fun item mem => ?_
      rw [agrees _ (mem_distinct.2 (List.mem_flatMap.2 ⟨t, List.mem_finRange t, List.mem_map_of_mem (f := (·.1.1)) mem⟩))]
      exact (spec _).2 _ (known t item mem)
    dsimp only
    rw [same]
    exact Rat.le_trans ((min?_spec _ (by simpa using List.ne_nil_of_mem mem)).2 _ (List.mem_map_of_mem mem)) (weigh_le fun entry _ => below entry.1)⟩

def Context.reply (suits : kind.Suits s) (mix : Mixture task) : (above : Option Rat) → Attempt (Reply c kind above task)
  | none => c.meanReply suits mix
  | some ε => c.wholeReply suits (some ε) task

end Oigsat
