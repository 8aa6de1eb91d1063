import Oigsat.Learner.Contests
/-! The witness `clashes`: each holds a wrong slot, and a case weighs as much as its most loaded slot. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

/-- A case's number, and a position in it. -/
abbrev Spot (cases : List (Case H s demand)) := Fin cases.length × Fin demand.n

variable {demand} in
def Spot.slot {cases : List (Case H s demand)} (spot : Spot demand cases) : Slot := slotOf cases[spot.1].val spot.2

/-- How many of the slots are wrong, at least. -/
def Context.checkClash (scores : demand.kind.scores) (plain : s.loss = none) (single : s.listSize = 1) (sure : s.style ≠ .randomized)
    (slots : List Slot) : Attempt { wrong : Nat // ∀ risk, demand.kind.Has H s risk → wrong ≤ ∑ slot ∈ slots, slot.risk risk } := do
  let some first := slots.head? | invalid "a clash is empty"
  let ⟨key⟩ ← require (∀ slot ∈ slots, slot.Under H s demand.kind (demand.n - 1) first.x) "a clash is under several keys"
  have wrongs {risk} (has : demand.kind.Has H s risk) : (∑ slot ∈ slots, slot.risk risk) = slots.countP (Slot.risk · risk = 1) := by
    rw [cast_countP]
    exact sum_congr fun slot _ => by rcases has.sure c plain sure slot.toDecision slot.y with eq | eq <;> rw [Slot.risk, eq] <;> rfl
  if edge : ∀ slot ∈ slots, slot.seen = first.seen ∧ slot.x = first.x then
    return ⟨(distinct (slots.map (·.y))).length - 1, fun risk has => by
      obtain ⟨score, _, follows⟩ := has.scored c scores first.seen first.x
      have few := scoring_few (H := H) plain score first.x
      have := (nodup_distinct (slots.map (·.y))).length_le_of_subset (l₂ := (labels H s).filter (Oigsat.scoring H s (byScore score) first.x · ≠ 1) ++
        (slots.filter (·.risk risk = 1)).map (·.y)) fun y mem => by
          obtain ⟨slot, inside, rfl⟩ := List.mem_map.1 (mem_distinct.1 mem)
          by_cases wrong : slot.risk risk = 1
          · exact List.mem_append_right _ (List.mem_map_of_mem (List.mem_filter.2 ⟨inside, decide_eq_true wrong⟩))
          rw [Slot.risk, follows _ (edge slot inside).1 fun _ => (edge slot inside).2, (edge slot inside).2] at wrong
          exact List.mem_append_left _ (List.mem_filter.2 ⟨(key slot inside).1, decide_eq_true wrong⟩)
      rw [wrongs has, Rat.natCast_le_natCast, List.countP_eq_length_filter]
      rw [List.length_append, List.length_map] at this
      omega⟩
  else
    let ⟨clash⟩ ← require (c.defeats demand.kind slots) "slots that are said to clash do not"
    return ⟨1, fun risk has => by
      rw [wrongs has, Rat.natCast_le_natCast]
      exact List.countP_pos_iff.2 (by simpa using has.defeated c scores plain single key clash)⟩

def Context.byClashes (cases : List (Case H s demand)) (clashes : List (List Nat × Nat)) : Attempt (Floor (demand.Reached H s)) := do
  let ⟨scores, ⟨_, single, _, plain⟩, sure⟩ := (← require (demand.kind.scores ∧ s.IsPlain ∧ s.style ≠ .randomized) unsuited).down
  let count := cases.length
  let checked : List ((spots : List (Spot demand cases)) ×
      { wrong : Nat // ∀ risk, demand.kind.Has H s risk → wrong ≤ ∑ slot ∈ spots.map Spot.slot, slot.risk risk } × Nat) ←
        clashes.mapM fun (numbers, weight) => do
    let spots : List (Spot demand cases) ← numbers.mapM fun number => do
      let ⟨case, position⟩ := (← require (number / demand.n < count ∧ number % demand.n < demand.n) "a clash names no slot").down
      return (⟨_, case⟩, ⟨_, position⟩)
    return ⟨spots, ← c.checkClash demand scores plain single sure (spots.map Spot.slot), weight⟩
  let loads := checked.flatMap fun clash => clash.1.map (·, clash.2.2)
  let table := buckets (·.1.1) loads
  let load (case : Fin count) (i : Nat) := ∑ entry ∈ (table.lookup case).filter (·.1.2.val = i), entry.2
  let heaviest (case : Fin count) := ((List.range demand.n).map (load case)).max?.getD 0
  c.byCases demand (by simp [Kind.Suits, plain]) ((List.finRange count).map fun case => (cases[case], heaviest case))
    (∑ clash ∈ checked, clash.2.2 * clash.2.1.val) fun risk has => by
    rw [c.plain plain, Rat.one_mul]
    refine Rat.le_trans (b := ∑ entry ∈ loads, entry.2 * entry.1.slot.risk risk) ?_ ?_
    · simp only [cast_sum, loads, sum_flatMap, sum_map, ← mul_sum, Rat.natCast_mul]
      exact sum_le_sum fun clash _ => Rat.mul_le_mul_of_nonneg_left (by simpa using clash.2.1.2 risk has) Rat.natCast_nonneg
    rw [sum_by_key (l := loads) (·.1.1) (List.nodup_finRange count) (by simp), sum_map]
    refine sum_le_sum fun case _ => ?_
    rw [cases[case].2.mistakes_eq, mul_sum, sum_by_key (l := loads.filter _) (·.1.2.val) List.nodup_range fun entry _ => List.mem_range.2 entry.1.2.2]
    refine sum_le_sum fun i inside => ?_
    have nonneg : 0 ≤ (slotOf cases[case] i).risk risk := by
      rcases has.sure c plain sure (slotOf cases[case] i).toDecision (slotOf cases[case] i).y with eq | eq <;> rw [Slot.risk, eq] <;> decide
    refine Rat.le_trans ?_ (Rat.mul_le_mul_of_nonneg_right
      (Rat.natCast_le_natCast.2 (List.le_max?_getD_of_mem (k := 0) (List.mem_map_of_mem (f := load case) inside))) nonneg)
    simp only [load, table, lookup_buckets, cast_sum]
    rw [Rat.mul_comm, mul_sum]
    refine sum_le_sum fun entry mem => ?_
    simp only [List.mem_filter, decide_eq_true_eq] at mem
    obtain ⟨⟨_, rfl⟩, rfl⟩ := mem
    exact le_of_eq (Rat.mul_comm ..)

end Oigsat
