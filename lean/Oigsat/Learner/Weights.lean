import Oigsat.Learner.Cases
/-! The witnesses `weights` and `core`. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

def weightedSlots (weighted : List (Case H demand × Nat)) : List (Slot × Nat) :=
  weighted.flatMap fun entry => (List.range demand.n).map fun i => (slotOf entry.1 i, entry.2)

/-- Slots that one pick answers cost at least what the cheapest pick does. -/
def Context.byWeights (best : demand.kind ≠ .worstErm) (weighted : List (Case H demand × Nat)) : Attempt (Unmet H demand) :=
  let key (test : Slot × Nat) := (test.1.seen, if demand.kind.seesX then test.1.x else 0)
  let cost (tests : List (Slot × Nat)) (h : Nat) := ∑ test ∈ tests, if c.label h test.1.x = test.1.y then 0 else test.2
  let cheapest (tests : List (Slot × Nat)) : Nat := tests.head?.elim 0 fun first =>
    ((contenders c.size c.label demand.kind.mustFit first.1.seen).map (cost tests)).min?.getD 0
  demand.byMean best weighted (sumOver (group key (weightedSlots demand weighted)) cheapest) fun risk has => by
  obtain ⟨keys, nodup, mem, eq⟩ := group_eq key (weightedSlots demand weighted)
  rw [show (∑ entry ∈ weighted, entry.2 * mistakes risk entry.1) = ∑ test ∈ weightedSlots demand weighted, test.2 * test.1.risk risk by
      simp only [weightedSlots, sum_flatMap, sum_map, Case.mistakes_eq, mul_sum],
    sum_by_key (l := weightedSlots demand weighted) key nodup fun test found => (mem _).2 ⟨test, found, rfl⟩, eq, sum_map, cast_sum]
  refine sum_le_sum fun own _ => ?_
  have all (test) (found : test ∈ (weightedSlots demand weighted).filter (key · = own)) :
      test ∈ weightedSlots demand weighted ∧ key test = own := by simpa using found
  generalize (weightedSlots demand weighted).filter _ = tests at all
  cases head : tests.head? with
  | none => simp [List.head?_eq_none_iff.1 head, cheapest]
  | some first =>
    obtain ⟨listed, rfl⟩ := all first (List.mem_of_head? head)
    have fitted : contenders H.rows.length H.label demand.kind.mustFit first.1.seen ≠ [] := by
      obtain ⟨entry, _, slot⟩ := List.mem_flatMap.1 listed
      obtain ⟨i, _, rfl⟩ := List.mem_map.1 slot
      exact entry.1.2.fitted (List.eraseIdx_sublist ..).subset _
    obtain ⟨lottery, ⟨tickets, _, among⟩, below⟩ := has.lottery fitted first.1.x
    refine Rat.le_trans (b := ∑ test ∈ tests, test.2 * drawing H.label lottery test.1.x test.1.y) ?_ (sum_le_sum fun test found => ?_)
    · simp only [drawing, Rat.div_def, ← Rat.mul_assoc, ← Rat.natCast_mul]
      simp only [← Rat.div_def, ← sum_div, ← cast_sum]
      refine le_div_of_mul_le (Rat.natCast_pos.2 tickets) ?_
      rw [← Rat.natCast_mul, Rat.natCast_le_natCast]
      simp only [mul_sum]
      rw [sum_comm]
      refine sum_le_sum fun entry drawn => ?_
      have : cheapest tests ≤ cost tests entry.1 := by
        simp only [cheapest, head, Option.elim, c.size_eq, c.label_eq]
        exact List.min?_getD_le_of_mem (List.mem_map_of_mem (among fitted entry drawn))
      refine Nat.le_trans (Nat.mul_le_mul_right _ this) ?_
      simp only [cost, Nat.mul_comm _ entry.2, mul_sum, c.label_eq]
      exact sum_le_sum fun test _ => by split <;> simp [Nat.mul_comm]
    · obtain ⟨seen, x⟩ := Prod.mk.inj (all test found).2
      rw [Slot.risk, seen]
      exact Rat.mul_le_mul_of_nonneg_left (below _ (fun sees => by simpa [sees] using x) _) Rat.natCast_nonneg

theorem mergeSort_perm_eq {l m : List Nat} (perm : l.Perm m) : l.mergeSort = m.mergeSort :=
  have sorted (l : List Nat) := List.pairwise_mergeSort (le := fun a b : Nat => a ≤ b) (by simp; omega) (by simp; omega) l
  (((List.mergeSort_perm ..).trans perm).trans (List.mergeSort_perm ..).symm).eq_of_pairwise (by simp; omega) (sorted l) (sorted m)

theorem slot_perm {sample : Labelled} {i : Nat} (inside : i < sample.length) :
    sample.Perm (((slotOf sample i).x, (slotOf sample i).y) :: (slotOf sample i).seen) :=
  (List.perm_cons_erase (getD_mem inside (0, 0))).trans ((eraseIdx_perm_erase inside _).symm.cons _)

/-- The case whose first hypothesis comes last loses each edge that it shares. -/
def Demand.byCore (ranked : demand.kind = .global ∨ demand.kind = .acyclic) (cases : List (Case H demand)) : Unmet H demand :=
  let key (test : Slot × Nat) := (test.1.seen, test.1.x)
  let table := buckets key (weightedSlots demand (cases.map (·, 1)))
  let margin (case : Case H demand) := (List.range demand.n).countP fun i =>
    (table.lookup (key (slotOf case i, 1))).any (·.1.y ≠ (slotOf case i).y)
  ⟨((cases.map margin).min?.getD 0 : Nat), fun α met => by
    by_cases none : cases = []
    · simpa [none] using met.1
    obtain ⟨risk, has, keeps, _⟩ := (if_neg (by rcases ranked with kind | kind <;> simp [kind])).mp met.2
    let fit := contenders H.rows.length H.label true
    obtain ⟨rank, follows⟩ : ∃ rank : List Nat → Nat → Nat, ∀ seen x,
        risk seen x = minimizing H.label (fit seen) (rank (x :: seen.map (·.1)).mergeSort ·) x := by
      rcases ranked with kind | kind <;> obtain ⟨rank, follows⟩ := kind ▸ has
      · exact ⟨fun _ => rank, follows⟩
      · exact ⟨rank, follows⟩
    let score (case : Case H demand) := rank (case.1.map (·.1)).mergeSort
    obtain ⟨first, firsts⟩ := Classical.axiomOfChoice fun case : Case H demand =>
      exists_least (score case ·) (case.2.fitted (List.Subset.refl _) true)
    obtain ⟨last, mem, latest⟩ := exists_greatest (fun case => score case (first case)) none
    refine Rat.le_trans (Rat.natCast_le_natCast.2 (List.min?_getD_le_of_mem (List.mem_map_of_mem mem))) (Rat.le_trans ?_ (keeps _ last.2))
    rw [cast_countP, Case.mistakes_eq]
    refine sum_le_sum fun i inside => ?_
    rw [Slot.risk, follows]
    rcases minimizing_cases H.label (fit (slotOf last i).seen) _ (slotOf last i).x (slotOf last i).y with right | wrong
    case inr => rw [wrong]; split <;> decide
    refine le_of_eq ((if_neg fun shared => ?_).trans right.symm)
    simp only [table, lookup_buckets, List.any_eq_true, List.mem_filter, weightedSlots, List.flatMap_map, List.mem_flatMap,
      List.mem_map, decide_eq_true_eq] at shared
    obtain ⟨_, ⟨⟨other, listed, j, within, rfl⟩, same⟩, differs⟩ := shared
    obtain ⟨seen, x⟩ := Prod.mk.inj same
    have own := slot_perm (last.2.length ▸ List.mem_range.1 inside)
    have theirs := slot_perm (other.2.length ▸ List.mem_range.1 within)
    rw [show (slotOf other j).seen = _ from seen, show (slotOf other j).x = _ from x] at theirs
    obtain ⟨row, fits⟩ := mem_contenders.1 (firsts other).1
    obtain ⟨g, contends, supports, beats⟩ := minimizing_right right (h := first other)
      (mem_contenders.2 ⟨row, fun _ pair mem => fits rfl pair (theirs.mem_iff.2 (.tail _ mem))⟩)
      (fits rfl _ (theirs.mem_iff.2 (.head _)) ▸ differs)
    have late := Rat.natCast_le_natCast.1 ((firsts last).2 g (mem_contenders.2 ⟨(mem_contenders.1 contends).1, fun _ pair mem =>
      (List.mem_cons.1 (own.mem_iff.1 mem)).elim (fun eq => eq ▸ supports) ((mem_contenders.1 contends).2 rfl pair)⟩))
    have := Nat.le_trans (latest other listed) late
    simp only [score, mergeSort_perm_eq (own.map _), mergeSort_perm_eq (theirs.map _)] at this
    exact Nat.not_lt.2 this (Rat.natCast_lt_natCast.1 beats)⟩

end Oigsat
