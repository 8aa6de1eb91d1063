import Oigsat.Learner.Cases
import Oigsat.Learner.Levels
/-! The witness `clashes`: each holds a wrong slot, and a case weighs as much as its most loaded slot. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

def Kind.spansSizes : Kind → Bool
  | .global | .local | .weightedGlobal | .weightedLocal => true
  | _ => false

def Context.contest (kind : Kind) (slot : Slot) : Contest :=
  let all := (contenders c.size c.label kind.mustFit slot.seen).map fun h => (h, misses c.label slot.seen h)
  ⟨all.filter (c.label ·.1 slot.x = slot.y), all.filter (c.label ·.1 slot.x ≠ slot.y)⟩

/-- Under one key, the learner is a `ψ ≥ 0` that counts in mistakes. -/
theorem exists_psi {kind : Kind} {randomized : Bool} {risk : Risk} (has : kind.Has H.rows.length H.label randomized risk)
    (spans : kind.spansSizes) (size x : Nat) :
    ∃ ψ : Nat → Rat, (∀ h, 0 ≤ ψ h) ∧ (∃ h < H.rows.length, ψ h = 0) ∧ ∀ slot : Slot, slot.seen.length = size → (kind.seesX → slot.x = x) →
      slot.risk risk = 1 ∨ slot.risk risk = 0 ∧ (c.contest kind slot).Won ψ := by
  obtain ⟨ψ, minimizes⟩ : ∃ ψ : Nat → Rat, ∀ slot : Slot, slot.seen.length = size → (kind.seesX → slot.x = x) →
      ∃ score, slot.risk risk = minimizing H.label (contenders H.rows.length H.label kind.mustFit slot.seen) score slot.x slot.y ∧
        ∀ g ∈ contenders H.rows.length H.label kind.mustFit slot.seen, ∀ h ∈ contenders H.rows.length H.label kind.mustFit slot.seen,
          score g < score h → ψ g + misses H.label slot.seen g < ψ h + misses H.label slot.seen h := by
    have fitting {seen h} (mem : h ∈ contenders H.rows.length H.label true seen) : misses H.label seen h = 0 :=
      misses_eq_zero.2 ((mem_contenders.1 mem).2 rfl)
    have scaled (ψ : Nat → Rat) (seen : Labelled) (g h : Nat)
        (lower : misses H.label seen g / seen.length + ψ g < misses H.label seen h / seen.length + ψ h) :
        ψ g * (max seen.length 1 : Nat) + misses H.label seen g < ψ h * (max seen.length 1 : Nat) + misses H.label seen h := by
      cases seen with
      | nil => simpa [misses, Rat.div_def, Rat.zero_add, Rat.add_zero] using lower
      | cons pair seen =>
        have positive : (0 : Rat) < (pair :: seen).length := Rat.natCast_pos.2 (Nat.succ_pos _)
        have := Rat.mul_lt_mul_of_pos_right lower positive
        rw [Rat.add_mul, Rat.add_mul, Rat.div_mul_cancel (Rat.ne_of_gt positive), Rat.div_mul_cancel (Rat.ne_of_gt positive)] at this
        rwa [show max (pair :: seen).length 1 = (pair :: seen).length by simp, Rat.add_comm (ψ g * _), Rat.add_comm (ψ h * _)]
    cases kind <;> cases spans <;> obtain ⟨rule, has⟩ := has
    · exact ⟨(rule ·), fun slot _ _ => ⟨_, congrFun (has ..) _, fun g a h b lower => by simpa [fitting a, fitting b, Rat.add_zero] using lower⟩⟩
    · exact ⟨(rule x ·), fun slot _ same => ⟨_, congrFun (has ..) _, fun g a h b lower => by
        simpa [fitting a, fitting b, Rat.add_zero, same rfl] using lower⟩⟩
    · exact ⟨(rule · * (max size 1 : Nat)), fun slot length _ => ⟨_, contenders_all ▸ congrFun (has ..) _, fun g _ h _ => length ▸ scaled rule _ g h⟩⟩
    · exact ⟨(rule x · * (max size 1 : Nat)), fun slot length same =>
        ⟨_, contenders_all ▸ congrFun (has ..) _, fun g _ h _ => length ▸ same rfl ▸ scaled (rule slot.x) _ g h⟩⟩
  obtain ⟨lowest, row, least⟩ := exists_least ψ (l := List.range H.rows.length) (by simpa using c.sane.rows)
  refine ⟨fun h => if h < H.rows.length then ψ h - ψ lowest else 0, fun h => ?_,
    ⟨lowest, List.mem_range.1 row, by simp [Rat.sub_self]⟩, fun slot length same => ?_⟩
  · dsimp only
    split
    · exact (Rat.le_iff_sub_nonneg ..).1 (least h (List.mem_range.2 ‹_›))
    · exact Rat.le_refl
  obtain ⟨score, eq, order⟩ := minimizes slot length same
  rw [eq]
  refine (minimizing_cases ..).symm.imp_right fun right => ⟨right, fun pair opposes => ?_⟩
  simp only [Context.contest, c.size_eq, c.label_eq, List.mem_filter, decide_eq_true_eq] at opposes ⊢
  obtain ⟨h, contends, rfl⟩ := List.mem_map.1 opposes.1
  obtain ⟨g, mem, supports, lower⟩ := minimizing_right right contends opposes.2
  refine ⟨_, ⟨List.mem_map_of_mem mem, supports⟩, ?_⟩
  simp only [(mem_contenders.1 mem).1, (mem_contenders.1 contends).1, if_true]
  exact (by grind only : ∀ a b c d e : Rat, a + b < c + d → a - e + b < c - e + d) _ _ _ _ _ (order g mem h contends lower)

/-- A case's number, and a position in it. -/
abbrev Spot (cases : List (Case H demand)) := Fin cases.length × Fin demand.n

variable {demand} in
def Spot.slot {cases : List (Case H demand)} (spot : Spot demand cases) : Slot := slotOf cases[spot.1].val spot.2

/-- How many of the slots are wrong, at least. -/
def Context.checkClash (spans : demand.kind.spansSizes) {cases : List (Case H demand)} (spots : List (Spot demand cases)) :
    Attempt { wrong : Nat // ∀ risk, demand.kind.Has H.rows.length H.label demand.randomized risk → wrong ≤ ∑ spot ∈ spots, spot.slot.risk risk } := do
  let slots : List Slot := spots.map Spot.slot
  let some first := spots.head? | invalid "a clash is empty"
  let ⟨key⟩ ← require (∀ slot ∈ slots, demand.kind.seesX → slot.x = first.slot.x) "a clash is under several keys"
  have size (slot : Slot) (mem : slot ∈ slots) : slot.seen.length = demand.n - 1 := by
    obtain ⟨spot, _, rfl⟩ := List.mem_map.1 mem
    have := cases[spot.1].2.length
    simp only [Spot.slot, slotOf, List.length_eraseIdx, this, spot.2.2, if_true]
  have wrongs {risk} (has : demand.kind.Has H.rows.length H.label demand.randomized risk) :
      (∑ spot ∈ spots, spot.slot.risk risk) = slots.countP (Slot.risk · risk = 1) := by
    obtain ⟨ψ, _, _, each⟩ := exists_psi c has spans (demand.n - 1) first.slot.x
    rw [cast_countP, ← sum_map Spot.slot (·.risk risk)]
    exact sum_congr fun slot mem => by rcases each slot (size slot mem) (key slot mem) with eq | ⟨eq, _⟩ <;> rw [eq] <;> rfl
  if edge : ∀ slot ∈ slots, slot.seen = first.slot.seen ∧ slot.x = first.slot.x then
    return ⟨(distinct (slots.map (·.y))).length - 1, fun risk has => by
      have fitted := cases[first.1].2.fitted (List.eraseIdx_sublist _ first.2).subset demand.kind.mustFit
      obtain ⟨ψ, _, _, each⟩ := exists_psi c has spans (demand.n - 1) first.slot.x
      obtain ⟨h, contends, least⟩ := exists_least (fun h => ψ h + misses H.label first.slot.seen h) fitted
      have := (nodup_distinct (slots.map (·.y))).length_le_of_subset
        (l₂ := H.label h first.slot.x :: (slots.filter (·.risk risk = 1)).map (·.y)) fun y mem => by
          obtain ⟨slot, inside, rfl⟩ := List.mem_map.1 (mem_distinct.1 mem)
          rcases each slot (size slot inside) (key slot inside) with wrong | ⟨_, won⟩
          · exact .tail _ (List.mem_map_of_mem (List.mem_filter.2 ⟨inside, decide_eq_true wrong⟩))
          refine List.mem_cons.2 (.inl (Classical.byContradiction fun other => ?_))
          simp only [Contest.Won, Context.contest, edge slot inside, c.size_eq, c.label_eq, List.mem_filter] at won
          obtain ⟨_, ⟨supports, _⟩, lower⟩ := won _ ⟨List.mem_map_of_mem contends, decide_eq_true (Ne.symm other)⟩
          obtain ⟨g, mem, rfl⟩ := List.mem_map.1 supports
          exact Rat.not_le.2 lower (least g mem)
      rw [wrongs has, Rat.natCast_le_natCast, List.countP_eq_length_filter]
      simpa using this⟩
  else
    let contests := slots.map (c.contest demand.kind)
    let ⟨clash⟩ ← require (if demand.kind.mustFit then stuck contests ≠ [] else defeatsWeights contests 1000000 (.replicate c.size 0))
      "slots that are said to clash do not"
    return ⟨1, fun risk has => by
      obtain ⟨ψ, nonneg, ⟨lowest, row, zero⟩, each⟩ := exists_psi c has spans (demand.n - 1) first.slot.x
      rw [wrongs has, Rat.natCast_le_natCast]
      refine List.countP_pos_iff.2 (Classical.byContradiction fun none => ?_)
      have won : ∀ contest ∈ contests, contest.Won ψ := List.forall_mem_map.2 fun slot mem =>
        ((each slot (size slot mem) (key slot mem)).resolve_left fun wrong => none ⟨slot, mem, decide_eq_true wrong⟩).2
      split at clash
      next mustFit =>
        obtain ⟨h, mem⟩ := List.exists_mem_of_ne_nil _ clash
        have fits : ∀ contest ∈ contests, ∀ pair, pair ∈ contest.supporters ∨ pair ∈ contest.opponents → pair.2 = 0 := by
          refine List.forall_mem_map.2 fun slot _ pair side => ?_
          obtain ⟨g, contends, rfl⟩ := List.mem_map.1 (side.elim (List.mem_filter.1 · |>.1) (List.mem_filter.1 · |>.1))
          exact misses_eq_zero.2 ((mem_contenders.1 contends).2 mustFit)
        refine (by grind only : ∀ a : Rat, ¬ a + 1 ≤ a) _ (stuck_sound (slack := ψ) (bound := ψ h + 1) (fun contest listed pair opposes _ => ?_) h mem)
        obtain ⟨g, supports, lower⟩ := won contest listed pair opposes
        exact ⟨g, supports, by simpa [fits contest listed g (.inl supports), fits contest listed pair (.inr opposes), Rat.add_zero] using lower⟩
      next => exact Bool.false_ne_true ((defeatsWeights_sound won nonneg (c.size_eq ▸ row) zero).symm.trans clash)⟩

def Context.byClashes (spans : demand.kind.spansSizes) (cases : List (Case H demand)) (clashes : List (List Nat × Nat)) :
    Attempt (Unmet H demand) := do
  let count := cases.length
  let checked : List ((spots : List (Spot demand cases)) × _ × Nat) ← clashes.mapM fun (numbers, weight) => do
    let spots : List (Spot demand cases) ← numbers.mapM fun number => do
      let ⟨case, position⟩ := (← require (number / demand.n < count ∧ number % demand.n < demand.n) "a clash names no slot").down
      return (⟨_, case⟩, ⟨_, position⟩)
    return ⟨spots, ← c.checkClash demand spans spots, weight⟩
  let loads := checked.flatMap fun clash => clash.1.map (·, clash.2.2)
  let table := buckets (·.1.1) loads
  let load (case : Fin count) (i : Nat) := ∑ entry ∈ (table.lookup case).filter (·.1.2.val = i), entry.2
  let heaviest (case : Fin count) := ((List.range demand.n).map (load case)).max?.getD 0
  demand.byMean (fun worst => by rw [worst] at spans; cases spans) ((List.finRange count).map fun case => (cases[case], heaviest case))
    (∑ clash ∈ checked, clash.2.2 * clash.2.1.val) fun risk has => by
    refine Rat.le_trans (b := ∑ entry ∈ loads, entry.2 * entry.1.slot.risk risk) ?_ ?_
    · simp only [cast_sum, loads, sum_flatMap, sum_map, ← mul_sum, Rat.natCast_mul]
      exact sum_le_sum fun clash _ => Rat.mul_le_mul_of_nonneg_left (clash.2.1.2 risk has) Rat.natCast_nonneg
    rw [sum_by_key (l := loads) (·.1.1) (List.nodup_finRange count) (by simp), sum_map]
    refine sum_le_sum fun case _ => ?_
    rw [Case.mistakes_eq, mul_sum, sum_by_key (l := loads.filter _) (·.1.2.val) List.nodup_range fun entry _ => List.mem_range.2 entry.1.2.2]
    refine sum_le_sum fun i inside => ?_
    have nonneg : 0 ≤ (slotOf cases[case] i).risk risk := by
      obtain ⟨ψ, _, _, each⟩ := exists_psi c has spans (slotOf cases[case] i).seen.length (slotOf cases[case] i).x
      rcases each _ rfl fun _ => rfl with eq | ⟨eq, _⟩ <;> rw [eq] <;> decide
    refine Rat.le_trans ?_ (Rat.mul_le_mul_of_nonneg_right
      (Rat.natCast_le_natCast.2 (List.le_max?_getD_of_mem (k := 0) (List.mem_map_of_mem (f := load case) inside))) nonneg)
    simp only [load, table, lookup_buckets, cast_sum]
    rw [Rat.mul_comm, mul_sum]
    refine sum_le_sum fun entry mem => ?_
    simp only [List.mem_filter, decide_eq_true_eq] at mem
    obtain ⟨⟨_, rfl⟩, rfl⟩ := mem
    exact le_of_eq (Rat.mul_comm ..)

end Oigsat
