import Oigsat.Learner.Cases
import Oigsat.Learner.Options
/-! The witness `weights`: slots that one choice answers cost at least what the cheapest option does. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand) {kind : Kind} {risk : Risk}

theorem exists_cover {ι : Type} [DecidableEq ι] {size : Nat} {items l : List ι} (subset : ∀ x ∈ items, x ∈ l) (few : items.length ≤ size) :
    ∃ part ∈ combinations (min size l.length) l, ∀ x ∈ items, x ∈ part := by
  by_cases enough : size ≤ l.length
  · exact (Nat.min_eq_left enough).symm ▸ exists_combination subset few enough
  · exact ⟨l, mem_combinations.2 ⟨.refl _, by omega⟩, subset⟩

/-- The least that a list of `size` options pays on the weighted tests. Options that pay alike count once. -/
def bestList (size : Nat) (options : List Nat) (tests : List (Slot × Nat)) (price : Slot → Nat → Nat) : Nat :=
  let prices := distinct (options.map fun option => (tests.map (price ·.1 option)).toArray)
  let numbered := tests.zipIdx
  least (combinations (min size prices.length) prices) fun pick => ∑ test ∈ numbered, test.1.2 * least pick (·.getD test.2 0)

theorem bestList_le {size : Nat} {options pick : List Nat} (tests : List (Slot × Nat)) (price : Slot → Nat → Nat)
    (among : ∀ h ∈ pick, h ∈ options) (some : pick ≠ []) (short : pick.length ≤ size) :
    bestList size options tests price ≤ ∑ test ∈ tests, test.2 * least pick (price test.1) := by
  let prices (option : Nat) := (tests.map (price ·.1 option)).toArray
  obtain ⟨part, listed, covers⟩ := exists_cover (size := size) (items := pick.map prices) (l := distinct (options.map prices))
    (List.forall_mem_map.2 fun h mem => mem_distinct.2 (List.mem_map_of_mem (among h mem))) (by simpa)
  refine Nat.le_trans (least_le listed) ?_
  conv => rhs; rw [← List.zipIdx_map_fst 0 tests, sum_map]
  refine sum_le_sum fun test mem => Nat.mul_le_mul_left _ ?_
  obtain ⟨h, picked, eq⟩ := least_mem some (price test.1.1)
  refine Nat.le_trans (least_le (covers _ (List.mem_map_of_mem picked))) (Nat.le_of_eq ?_)
  simp [prices, List.mem_zipIdx_iff_getElem?.1 mem, ← eq]

theorem Context.lottery_pays {options : List Nat} {lottery : Lottery} (is : IsLottery s options false lottery) (tests : List (Slot × Nat))
    (says : (x option : Nat) → Nat) : c.step * bestList s.listSize options tests (fun slot option => c.price (says slot.x option) slot.y) ≤
      ∑ test ∈ tests, test.2 * drawing s lottery (says test.1.x) test.1.y := by
  obtain ⟨tickets, _, entries⟩ := is
  have regroup (w paid : Nat) (total : Rat) : w * (c.step * paid / total) = c.step * ((w * paid : Nat) / total) := by
    simp only [Rat.div_def, Rat.natCast_mul]; ac_rfl
  simp only [c.drawing_eq, regroup]
  rw [← mul_sum, c.steps_le, ← sum_div, ← cast_sum]
  refine le_div_of_mul_le (Rat.natCast_pos.2 tickets) ?_
  rw [← Rat.natCast_mul, Rat.natCast_le_natCast]
  simp only [mul_sum]
  rw [sum_comm]
  refine sum_le_sum fun entry drawn => ?_
  obtain ⟨among, some, short, _⟩ := entries entry drawn
  refine Nat.le_trans (Nat.mul_le_mul_right entry.2 (bestList_le tests
    (fun slot option => c.price (says slot.x option) slot.y) among some short)) ?_
  rw [Nat.mul_comm, mul_sum]
  exact sum_le_sum fun test _ => Nat.le_of_eq (Nat.mul_left_comm ..)

/-- How many steps every learner of the kind pays on the weighted slots. -/
def Context.unavoidable (kind : Kind) (tests : List (Slot × Nat)) : Nat :=
  ∑ some ∈ group (fun test => kind.choice s test.1.toDecision) tests, some.head?.elim 0 fun first =>
    bestList s.listSize (c.options kind first.1.toDecision) some fun slot option => c.price (c.says kind slot.x option) slot.y

theorem Kind.Has.pays (has : kind.Has H s risk) (suits : kind.Suits s) {slots : List (Slot × Nat)} (known : ∀ test ∈ slots, test.1.y ∈ labels H s) :
    c.step * c.unavoidable kind slots ≤ ∑ test ∈ slots, test.2 * test.1.risk risk := by
  let key (test : Slot × Nat) := kind.choice s test.1.toDecision
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq key slots
  rw [sum_by_key (l := slots) key nodup fun test found => (mem _).2 ⟨test, found, rfl⟩, Context.unavoidable, eq, sum_map, cast_sum, mul_sum]
  refine sum_le_sum fun own _ => ?_
  have all (test) (found : test ∈ slots.filter (key · = own)) : test ∈ slots ∧ key test = own := by simpa using found
  generalize slots.filter _ = tests at all
  cases head : tests.head? with
  | none => simp [List.head?_eq_none_iff.1 head]
  | some first =>
    obtain ⟨_, rfl⟩ := all first (List.mem_of_head? head)
    obtain ⟨lottery, is, below⟩ := has.lottery c suits first.1.toDecision
    rw [Option.elim_some]
    exact Rat.le_trans (c.lottery_pays is tests (c.says kind)) (sum_le_sum fun test found =>
      Rat.mul_le_mul_of_nonneg_left (below _ (all test found).2 _ (known _ (all test found).1)) Rat.natCast_nonneg)

def Context.byWeights (suits : demand.kind.Suits s) (weighted : List (Case H s demand × Nat)) : Attempt (Floor (demand.Reached H s)) :=
  let slots := weighted.flatMap fun entry => (List.range demand.n).map fun i => (slotOf entry.1 i, entry.2)
  c.byCases demand suits weighted (c.unavoidable demand.kind slots) fun risk has => by
  refine Rat.le_trans (has.pays c suits (slots := slots) (List.forall_mem_flatMap.2 fun entry _ => List.forall_mem_map.2 fun i inside =>
    entry.1.2.label_mem (List.mem_range.1 inside))) ?_
  simp only [slots, sum_flatMap, sum_map, ← mul_sum]
  exact sum_le_sum fun entry _ => by rw [entry.1.2.mistakes_eq]; exact Rat.le_refl

end Oigsat
