import Oigsat.Basic.Group
import Oigsat.Context
import Oigsat.RiskSpec
/-! An expectation over all sequences of draws, from one sequence for each summary. -/
namespace Oigsat
variable {ι κ : Type}

def total (items : Weighted ι) : Nat := ∑ item ∈ items, item.2

def weigh (items : Weighted ι) (value : ι → Rat) : Rat := ∑ item ∈ items, item.2 * value item.1

section
variable {items : Weighted ι} {f g : ι → Rat}

theorem mean_eq : mean items f = weigh items f / total items := rfl

theorem weigh_congr (same : ∀ item ∈ items, f item.1 = g item.1) : weigh items f = weigh items g :=
  sum_congr fun item mem => by rw [same item mem]

theorem weigh_le (below : ∀ item ∈ items, f item.1 ≤ g item.1) : weigh items f ≤ weigh items g :=
  sum_le_sum fun item mem => Rat.mul_le_mul_of_nonneg_left (below item mem) Rat.natCast_nonneg

theorem weigh_mul (a : Rat) : (weigh items fun x => a * f x) = a * weigh items f := by
  rw [weigh, weigh, mul_sum]
  exact sum_congr fun _ _ => by ac_rfl

theorem weigh_comm (others : Weighted κ) (f : ι → κ → Rat) :
    (weigh items fun x => weigh others (f x)) = weigh others fun y => weigh items (f · y) := by
  simp only [weigh, mul_sum]
  rw [sum_comm]
  exact sum_congr fun _ _ => sum_congr fun _ _ => by ac_rfl

theorem mean_mul (a : Rat) : (mean items fun x => a * f x) = a * mean items f := by
  simp only [mean_eq, weigh_mul, Rat.div_def, Rat.mul_assoc]

theorem div_le_div {a b : Rat} (le : a ≤ b) (n : Nat) : a / n ≤ b / n := by
  cases n with
  | zero => simp [Rat.div_def]
  | succ n => exact Rat.mul_le_mul_of_nonneg_right le (Rat.le_of_lt (Rat.inv_pos.2 (Rat.natCast_pos.2 (Nat.succ_pos n))))

theorem mean_le (below : ∀ item ∈ items, f item.1 ≤ g item.1) : mean items f ≤ mean items g := div_le_div (weigh_le below) _

theorem mean_const (some : 0 < total items) (a : Rat) : (mean items fun _ => a) = a := by
  have : (weigh items fun _ => a) = a * total items := by
    rw [total, cast_sum, mul_sum]; exact sum_congr fun _ _ => Rat.mul_comm ..
  rw [mean_eq, this, Rat.mul_div_cancel (Rat.ne_of_gt (Rat.natCast_pos.2 some))]

theorem weigh_mean (others : Weighted κ) (f : ι → κ → Rat) :
    (weigh items fun x => mean others (f x)) = mean others fun y => weigh items (f · y) := by
  simp only [mean_eq, Rat.div_def, Rat.mul_comm _ (_⁻¹), weigh_mul, weigh_comm others]
end

theorem weigh_sub {ι : Type} (items : Weighted ι) (f g : ι → Rat) : (weigh items fun x => f x - g x) = weigh items f - weigh items g := by
  rw [weigh, weigh, weigh, ← sum_sub]
  exact sum_congr fun _ _ => by simp only [Rat.sub_eq_add_neg, Rat.mul_add, Rat.mul_neg]

theorem mean_sub {ι : Type} (items : Weighted ι) (f g : ι → Rat) : (mean items fun x => f x - g x) = mean items f - mean items g := by
  rw [mean_eq, weigh_sub]
  simp only [mean_eq, Rat.div_def, Rat.sub_eq_add_neg, Rat.add_mul, Rat.neg_mul]

theorem expected_le {task : Distribution} {m : Nat} {f g : Labelled → Rat} (below : ∀ seen, f seen ≤ g seen) :
    expected task m f ≤ expected task m g := by
  induction m generalizing f g with
  | zero => exact below _
  | succ m ih => exact ih fun _ => mean_le fun _ _ => below _

theorem expected_mul {task : Distribution} {m : Nat} {f : Labelled → Rat} (a : Rat) :
    (expected task m fun seen => a * f seen) = a * expected task m f := by
  induction m generalizing f with
  | zero => rfl
  | succ m ih => simp only [expected, mean_mul, ih]

variable [DecidableEq κ] [Hashable κ] (step : Nat × Nat → κ → κ) (start : κ) (task : Distribution)

/-- Entries with one summary become one, which keeps the sequence of the first. -/
@[specialize] def merged (entries : Weighted (κ × Labelled)) : Weighted (κ × Labelled) :=
  (group (·.1.1) entries).flatMap fun same => same.head?.toList.map fun first => (first.1, total same)

theorem merged_spec (entries : Weighted (κ × Labelled)) :
    (∀ entry ∈ entries, ∃ own ∈ merged entries, own.1.1 = entry.1.1) ∧ (∀ own ∈ merged entries, ∃ entry ∈ entries, entry.1 = own.1) ∧
      ∀ value : κ → Rat, weigh (merged entries) (value ·.1) = weigh entries (value ·.1) := by
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq (·.1.1) entries
  have each (key) (listed : key ∈ keys) : ∃ first, (entries.filter (·.1.1 = key)).head? = some first ∧ first ∈ entries ∧ first.1.1 = key := by
    obtain ⟨entry, inside, own⟩ := (mem key).1 listed
    have some : entries.filter (·.1.1 = key) ≠ [] := List.ne_nil_of_mem (List.mem_filter.2 ⟨inside, decide_eq_true own⟩)
    have found := List.mem_filter.1 (List.head_mem some)
    exact ⟨_, List.head?_eq_some_head some, found.1, of_decide_eq_true found.2⟩
  simp only [merged, eq, List.flatMap_map]
  refine ⟨fun entry inside => ?_, List.forall_mem_flatMap.2 fun key listed => ?_, fun value => ?_⟩
  · have listed := (mem _).2 ⟨entry, inside, rfl⟩
    obtain ⟨first, head, _, own⟩ := each _ listed
    exact ⟨(first.1, total (entries.filter (·.1.1 = entry.1.1))), List.mem_flatMap.2 ⟨_, listed, by rw [head]; exact .head _⟩, own⟩
  · obtain ⟨first, head, inside, _⟩ := each _ listed
    rw [head]
    exact List.forall_mem_singleton.2 ⟨first, inside, rfl⟩
  · rw [weigh, weigh, sum_flatMap, sum_by_key (l := entries) (·.1.1) nodup fun entry inside => (mem _).2 ⟨entry, inside, rfl⟩]
    refine sum_congr fun key listed => ?_
    obtain ⟨first, head, _, own⟩ := each _ listed
    simp only [head, Option.toList_some, List.map_cons, List.map_nil, sum_cons, sum_nil, Rat.add_zero, own, total]
    rw [cast_sum, Rat.mul_comm, mul_sum]
    exact sum_congr fun entry inside => by rw [of_decide_eq_true (List.mem_filter.1 inside).2, Rat.mul_comm]

@[specialize] def extended (entries : Weighted (κ × Labelled)) : Weighted (κ × Labelled) :=
  entries.flatMap fun entry => task.map fun item => ((step item.1 entry.1.1, item.1 :: entry.1.2), entry.2 * item.2)

/-- Each summary that `m` draws can have, with a sequence that has it and the weight of all that do. -/
@[specialize] def drawn : (m : Nat) → Attempt { entries : Weighted (κ × Labelled) // (∀ entry ∈ entries, entry.1.2.foldr step start = entry.1.1) ∧
    ∀ (f : Labelled → Rat) (g : κ → Rat), (∀ seen, ∀ entry ∈ entries, seen.foldr step start = entry.1.1 → f seen = g entry.1.1) →
      expected task m f = weigh entries (g ·.1) / (total task ^ m : Nat) }
  | 0 => pure ⟨[((start, []), 1)], by simp, fun f g same => by
    have one : (1 : Rat)⁻¹ = 1 := by decide +kernel
    simp [expected, weigh, same [] _ (.head _) rfl, Rat.add_zero, Rat.div_def, one]⟩
  | m + 1 => do
    let ⟨entries, owned, before⟩ ← drawn m
    limit (entries.length * task.length ≤ 10000000) "there are too many training sets"
    have ⟨covers, comes, weighs⟩ := merged_spec (extended step task entries)
    return ⟨merged (extended step task entries), fun own mem => by
      obtain ⟨_, inside, eq⟩ := comes own mem
      obtain ⟨entry, listed, among⟩ := List.mem_flatMap.1 inside
      obtain ⟨item, _, rfl⟩ := List.mem_map.1 among
      rw [← eq, List.foldr_cons, owned entry listed], fun f g same => by
      rw [expected, before _ (fun summary => mean task fun pair => g (step pair summary)), weighs]
      · have steps : weigh (extended step task entries) (g ·.1) = weigh entries fun entry => weigh task fun pair => g (step pair entry.1) := by
          simp only [weigh, extended, sum_flatMap, sum_map, Rat.natCast_mul, mul_sum, Rat.mul_assoc]
        rw [steps, weigh_mean, mean_eq, weigh_comm]
        simp only [Nat.pow_succ, Rat.natCast_mul, Rat.div_def, Rat.inv_mul_rev, Rat.mul_assoc]
      · refine fun seen entry listed eq => congrArg (· / _) (weigh_congr (f := fun pair => f (pair :: seen))
          (g := fun pair => g (step pair entry.1.1)) fun item mem => ?_)
        obtain ⟨own, inside, summary⟩ := covers _ (List.mem_flatMap.2 ⟨entry, listed, List.mem_map_of_mem mem⟩)
        rw [same _ own inside (by rw [summary, List.foldr_cons, eq]), summary]⟩

/-- One `good` sequence for each summary. They give the expectation of every value that the summary of a good one decides. -/
@[specialize] def representatives (m : Nat) (good : Labelled → Bool) :
    Attempt { some : Weighted Labelled // ∀ value : Labelled → Rat,
      (∀ one two, good two → one.foldr step start = two.foldr step start → value one = value two) →
        expected task m value = weigh some value / (total task ^ m : Nat) } := do
  let ⟨entries, owned, sums⟩ ← drawn step start task m
  let ⟨fine⟩ ← require (∀ entry ∈ entries, good entry.1.2) "the learner cannot answer some training set"
  return ⟨entries.map fun entry => (entry.1.2, entry.2), fun value same => by
    obtain ⟨g, spec⟩ := Classical.axiomOfChoice (r := fun (summary : κ) (result : Rat) =>
      ∀ seen, ∀ entry ∈ entries, seen.foldr step start = entry.1.1 → entry.1.1 = summary → value seen = result) fun summary => by
      by_cases found : ∃ entry ∈ entries, entry.1.1 = summary
      · obtain ⟨entry, mem, eq⟩ := found
        exact ⟨value entry.1.2, fun seen _ _ one two => same _ _ (fine entry mem) (by rw [owned entry mem, one, two, eq])⟩
      · exact ⟨0, fun _ entry mem _ eq => absurd ⟨entry, mem, eq⟩ found⟩
    rw [sums value g fun seen entry mem eq => spec _ seen entry mem eq rfl, weigh, weigh, sum_map]
    exact congrArg (· / _) (sum_congr fun entry mem => by rw [spec _ _ entry mem (owned entry mem) rfl])⟩

@[specialize] def bySummaries (m : Nat) (value : Labelled → Rat) (good : Labelled → Bool)
    (same : ∀ one two, good two → one.foldr step start = two.foldr step start → value one = value two) :
    Attempt { result : Rat // expected task m value = result } :=
  (representatives step start task m good).map fun some => ⟨_, some.2 value same⟩

end Oigsat
