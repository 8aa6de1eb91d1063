import Std.Data.HashMap
import Oigsat.Risk.Draws
/-! Several tasks as one distribution, on which each task has a factor for each pair. Under one marginal the
factors are 0 and 1, so the tasks' weights after a training set only say which of them fit it. -/
namespace Oigsat
variable {n : Nat}

structure Mixture (task : Fin n → Distribution) where
  pairs : Distribution
  common : Nat
  factors : Nat × Nat → Array Nat
  positive : 0 < common ∧ 0 < total pairs
  density : ∀ t value, weigh pairs (fun pair => ((factors pair).getD t.val 0 : Nat) * value pair) = common * mean (task t) value

def Mixture.of (task : Fin n → Distribution) : Attempt (Mixture task) := do
  let all := List.finRange n
  let common := all.foldl (fun common t => common.lcm (total (task t))) 1
  let weight (pair : Nat × Nat) (t : Fin n) := common / total (task t) * total ((task t).filter (·.1 = pair))
  let support := distinct (all.flatMap fun t => (task t).map (·.1))
  limit (support.length * n ≤ 30000000) "there are too many tasks"
  let table : Std.HashMap (Nat × Nat) (Nat × Array Nat) := .ofList <| support.map fun pair =>
    let weights := all.toArray.map (weight pair)
    let shared := weights.foldl Nat.gcd 0
    (pair, shared, weights.map (· / shared))
  let own (pair : Nat × Nat) := table.getD pair (0, #[])
  let pairs := support.map fun pair => (pair, (own pair).1)
  let ⟨positive⟩ ← require (0 < common ∧ 0 < total pairs) "a task is empty"
  let ⟨divides⟩ ← require (∀ t, common / total (task t) * total (task t) = common) "a task is empty"
  let ⟨splits⟩ ← require (∀ pair ∈ support, ∀ t, (own pair).1 * (own pair).2.getD t.val 0 = weight pair t) "a task is empty"
  return ⟨pairs, common, fun pair => (own pair).2, positive, fun t value => by
    have some : (total (task t) : Rat) ≠ 0 := fun zero => by
      have := divides t; have : total (task t) = 0 := by exact_mod_cast zero
      simp_all
    have : (common : Rat) * mean (task t) value = (common / total (task t) : Nat) * weigh (task t) value := by
      conv => lhs; rw [← divides t]
      rw [mean_eq, Rat.natCast_mul, Rat.mul_assoc, Rat.mul_comm _ (weigh _ _ / _), Rat.div_mul_cancel some]
    rw [this, weigh, weigh, sum_map, sum_by_key (l := task t) (keys := support) (·.1) (nodup_distinct _) fun item mem =>
      mem_distinct.2 (List.mem_flatMap.2 ⟨t, List.mem_finRange t, List.mem_map_of_mem mem⟩), mul_sum]
    refine sum_congr fun pair mem => ?_
    rw [← Rat.mul_assoc, ← Rat.natCast_mul, splits pair mem, Rat.natCast_mul, Rat.mul_assoc]
    refine congrArg _ ?_
    rw [total, cast_sum, Rat.mul_comm, mul_sum]
    exact sum_congr fun item inside => by rw [of_decide_eq_true (List.mem_filter.1 inside).2, Rat.mul_comm]⟩

variable {task : Fin n → Distribution} (mix : Mixture task)

/-- The tasks' weights, once one more pair is seen. -/
def Mixture.update (pair : Nat × Nat) (weights : Weighted (Fin n)) : Weighted (Fin n) :=
  let own := mix.factors pair
  (weights.map fun entry => (entry.1, entry.2 * own.getD entry.1.val 0)).filter (·.2 ≠ 0)

theorem Mixture.weigh_update (pair : Nat × Nat) (weights : Weighted (Fin n)) (value : Fin n → Rat) :
    weigh (mix.update pair weights) value = weigh weights fun t => ((mix.factors pair).getD t.val 0 : Nat) * value t := by
  simp only [weigh, Mixture.update, sum_filter, sum_map, ← Rat.mul_assoc, ← Rat.natCast_mul]
  refine sum_congr fun entry _ => ?_
  split
  · rfl
  next zero => rw [Decidable.not_not.1 (mt decide_eq_true zero)]; simp

theorem Mixture.weigh_pairs (weights : Weighted (Fin n)) (value : Fin n → Nat × Nat → Rat) :
    weigh mix.pairs (fun pair => weigh (mix.update pair weights) (value · pair)) = mix.common * weigh weights fun t => mean (task t) (value t) := by
  simp only [mix.weigh_update]
  rw [weigh_comm]
  simp only [mix.density, weigh_mul]

def Mixture.ratio : Rat := mix.common / total mix.pairs

theorem Mixture.expected_eq (prior : Weighted (Fin n)) (m : Nat) (value : Fin n → Labelled → Rat) :
    expected mix.pairs m (fun seen => weigh (seen.foldr mix.update prior) (value · seen)) =
      mix.ratio ^ m * weigh prior fun t => expected (task t) m (value t) := by
  induction m generalizing value with
  | zero => simp [expected]
  | succ m ih =>
    have (a : Rat) : mix.common * a / total mix.pairs = mix.ratio * a := by simp only [Mixture.ratio, Rat.div_def]; ac_rfl
    simp only [expected, List.foldr_cons, mean_eq (items := mix.pairs), mix.weigh_pairs, this]
    rw [expected_mul, ih, Rat.pow_succ]
    ac_rfl

end Oigsat
