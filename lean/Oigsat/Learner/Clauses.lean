import Oigsat.Learner.Hints
import Oigsat.Learner.Hopes
/-! The witness `refutation`: clauses that every learner within the bounds satisfies, and hints that refute them. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand) {risk : Risk} {scores : Scores}

/-- A case, and the most mistakes that the bounds allow on it. -/
abbrev Limited (H : Class) (s : Setting) (demand : Demand) (bounds : List (Nat × Rat)) :=
  { case : Labelled × Rat // ∀ risk, (∀ pair ∈ bounds, demand.KeptBy H s risk pair.1 pair.2) → mistakes risk case.1 ≤ case.2 }

def Context.limited (bounds : List (Nat × Rat)) (stored : StoredCase) : Attempt (Limited H s demand bounds) := do
  let sample ← c.labelled stored
  let some bound := ((bounds.filter (·.1 = sample.length)).map (·.2)).min? | invalid "a case has the wrong size"
  let ⟨listed, case⟩ := (← require ((sample.length, bound) ∈ bounds ∧ c.isCase demand sample.length sample) "a case is wrong").down
  return ⟨(sample, bound + c.step * c.credit sample), fun _ keeps => c.credit_eq _ ▸ keeps _ listed sample ((c.isCase_iff _).1 case)⟩

def hopeOf (sample : Labelled) (i : Nat) : Hope := let slot := slotOf sample i; { seen := slot.seen, x := slot.x, y := slot.y }

include c in
theorem Kind.Has.blind {kind : Kind} (has : kind.Has H s risk) (orients : kind.orients = false) (d : Decision) : risk d = risk ⟨d.seen, d.x, 0⟩ := by
  cases scores : kind.scores
  · obtain ⟨_, _, follows⟩ := has.picks c scores orients d.seen
    exact (follows d.x d.position).trans (follows d.x 0).symm
  · obtain ⟨_, _, follows⟩ := has.scored c scores d.seen d.x
    exact (follows d rfl fun _ => rfl).trans (follows ⟨d.seen, d.x, 0⟩ rfl fun _ => rfl).symm

include c in
/-- Of more slots than may be wrong, one is right. -/
theorem Kind.Has.some_right {kind : Kind} (has : kind.Has H s risk) (orients : kind.orients = false) (plain : s.loss = none)
    (sure : s.style ≠ .randomized) {sample : Labelled} {hopes : List Hope} (none : ∀ hope ∈ hopes, ¬ hope.Holds H risk scores) :
    ((List.range sample.length).countP (hopeOf sample · ∈ hopes) : Nat) ≤ mistakes risk sample := by
  rw [cast_countP]
  refine sum_le_sum fun i _ => ?_
  change _ ≤ risk (slotOf sample i).toDecision (slotOf sample i).y
  rcases has.sure c plain sure (slotOf sample i).toDecision (slotOf sample i).y with right | wrong
  · rw [right, if_neg fun mem => none _ (of_decide_eq_true mem) (by rw [has.blind c orients] at right; exact right)]
    exact Rat.le_refl
  · rw [wrong]; split <;> decide

/-- A label in a list of `k` beats one of any `k` others. -/
theorem Hope.Holds.makesList {kind : Kind} {hope : Hope} {duels : List Hope} (holds : hope.Holds H risk scores) (slot : hope.rival = none)
    (follows : c.Follows kind risk scores) (plain : s.loss = none) (none : ∀ duel ∈ duels, ¬ duel.Holds H risk scores) :
    MakesList H s hope.y fun z => { hope with rival := some z } ∈ duels := by
  simp only [Hope.Holds, slot, Slot.risk, follows.predicts] at holds
  obtain ⟨_, h, row, gives, makes⟩ := (scoring_cases plain ..).resolve_left fun wrong => absurd (holds.symm.trans wrong) (by decide)
  exact makes.mono fun z _ _ listed => Classical.byContradiction fun later => none _ (of_decide_eq_true listed)
    ⟨h, row, gives, fun g own says => Rat.not_le.1 fun lower =>
      later (List.any_eq_true.2 ⟨g, own, decide_eq_true ⟨says, decide_eq_true lower⟩⟩)⟩

/-- What a literal says, if variable `v` stands for `meaning v`. -/
def Says (H : Class) (risk : Risk) (scores : Scores) (meaning : Nat → Hope) (literal : Int) : Prop :=
  0 < literal ∧ (meaning literal.natAbs).Holds H risk scores ∨ literal < 0 ∧ ¬ (meaning literal.natAbs).Holds H risk scores

/-- Whether a clause has one of the three forms that hold by definition. `case` is that of its first variable. -/
def Context.implies (kind : Kind) (meaning : Nat → Hope) (case : Option (Labelled × Rat)) (unit : Nat) (levels : List (Nat × Nat)) : Clause → Bool
  | [] => false
  | first :: rest =>
    let (own, others) := (meaning first.natAbs, rest.map (meaning ·.natAbs))
    if first < 0 ∧ ∀ literal ∈ rest, literal < 0 then c.clash kind unit levels (own :: others)
    else (∀ literal ∈ rest, 0 < literal) && case.any fun case : Labelled × Rat =>
      if 0 < first then decide (case.2 < ((List.range case.1.length).countP (hopeOf case.1 · ∈ own :: others) : Nat))
      else first < 0 ∧ kind.scores ∧ own.rival = none ∧ ¬ MakesList H s own.y fun z => { own with rival := some z } ∈ others

theorem Kind.Has.satisfies {kind : Kind} {meaning case unit levels} {clause : Clause} (has : kind.Has H s risk)
    (follows : kind.scores → c.Follows kind risk scores) (orients : kind.orients = false) (plain : s.loss = none) (sure : s.style ≠ .randomized)
    (keeps : ∀ own, case = some own → mistakes risk own.1 ≤ own.2) (implied : c.implies kind meaning case unit levels clause) :
    ∃ literal ∈ clause, Says H risk scores meaning literal := Classical.byContradiction fun none => by
  have granted (literal) (mem : literal ∈ clause) (negative : literal < 0) : (meaning literal.natAbs).Holds H risk scores :=
    Classical.byContradiction fun fails => none ⟨literal, mem, .inr ⟨negative, fails⟩⟩
  have denied (literal) (mem : literal ∈ clause) (positive : 0 < literal) : ¬ (meaning literal.natAbs).Holds H risk scores :=
    fun holds => none ⟨literal, mem, .inl ⟨positive, holds⟩⟩
  cases clause with
  | nil => cases implied
  | cons first rest =>
    rw [List.forall_mem_cons] at granted denied
    simp only [Context.implies] at implied
    split at implied
    next negative =>
      exact has.no_clash c follows plain (List.forall_mem_cons.2 ⟨granted.1 negative.1,
        List.forall_mem_map.2 fun literal mem => granted.2 literal mem (negative.2 literal mem)⟩) implied
    rw [Bool.and_eq_true, decide_eq_true_eq, Option.any_eq_true] at implied
    obtain ⟨positive, own, known, implied⟩ := implied
    have others : ∀ hope ∈ rest.map (meaning ·.natAbs), ¬ hope.Holds H risk scores :=
      List.forall_mem_map.2 fun literal mem => denied.2 literal mem (positive literal mem)
    split at implied
    · exact Rat.not_le.2 (of_decide_eq_true implied)
        (Rat.le_trans (has.some_right c orients plain sure (List.forall_mem_cons.2 ⟨denied.1 ‹_›, others⟩)) (keeps own known))
    · obtain ⟨negative, scored, slot, crowded⟩ := of_decide_eq_true implied
      exact crowded ((granted.1 negative).makesList c slot (follows scored) plain others)

def Context.byClauses (best : demand.kind ≠ .worstErm) (proof : Hinted) : Attempt (Floor (demand.Met H s)) := do
  let ⟨orients, plain, sure⟩ := (← require (demand.kind.orients = false ∧ s.loss = none ∧ s.style ≠ .randomized) unsuited).down
  let bounds := (demand.n, (proof.α : Rat)) :: demand.given
  let cases ← proof.cases.mapM (c.limited demand bounds)
  ensure ((distinct (cases.map (·.1.1))).length = cases.length) "a case is listed twice"
  let slots := (cases.flatMap fun case => (List.range case.1.1.length).map (hopeOf case.1.1 ·, case)).toArray
  let duels : List Hope ← proof.duels.mapM fun (number, rival) => do
    let some (hope, _) := slots[number - 1]? | invalid "a duel is about no slot"
    ensure (demand.kind.scores && rival ≠ hope.y && rival ∈ labels H s) "a duel has no such rival"
    return { hope with rival }
  let hopes := slots.map (·.1) ++ duels
  ensure ((proof.clauses.map (·.1) ++ proof.steps.map (·.1)).all (·.all (·.natAbs ≤ hopes.size))) "a clause has a literal of no variable"
  let meaning (number : Nat) := hopes.getD (number - 1) ⟨[], 0, 0, none⟩
  let caseOf (clause : Clause) := slots[(clause.headD 0).natAbs - 1]?.map (·.2)
  let ⟨implied⟩ ← require (∀ entry ∈ proof.clauses, c.implies demand.kind meaning ((caseOf entry.1).map (·.1)) proof.unit entry.2 entry.1)
    "a clause of the refutation does not hold for every learner"
  let ⟨refuted⟩ ← require (refutes (proof.clauses.map (·.1)).toArray proof.steps) "the hints of the refutation do not lead to the empty clause"
  return ⟨(proof.α + 1 : Nat), fun α met => Rat.not_lt.1 fun less => by
    obtain ⟨risk, has, keeps, given⟩ := (if_neg best).mp met.2
    obtain ⟨scores, follows⟩ := has.follows c
    have within : ∀ pair ∈ bounds, demand.KeptBy H s risk pair.1 pair.2 := by
      refine List.forall_mem_cons.2 ⟨fun sample case => ?_, given⟩
      refine Rat.le_trans (keeps.floor c has (by simp [Kind.Suits, plain]) sure sample case) (Rat.add_le_add_right.2 ?_)
      have : α.floor < (proof.α + 1 : Nat) := Rat.floor_lt_iff.2 less
      rw [c.plain plain, Rat.one_mul, Rat.div_def, show (1 : Rat)⁻¹ = 1 by decide +kernel, Rat.mul_one]
      exact Rat.intCast_le_intCast (b := proof.α).2 (by omega)
    refine refutes_sound (holds := Says H risk scores meaning) (fun literal => ?_) (fun clause mem => ?_) refuted
    · simp only [Says, Int.natAbs_neg]
      rintro (⟨_, holds⟩ | ⟨_, fails⟩) (⟨_, also⟩ | ⟨_, never⟩) <;> first | omega | contradiction
    · obtain ⟨entry, listed, rfl⟩ := List.mem_map.1 (List.mem_toArray.1 mem)
      refine has.satisfies c follows orients plain sure (fun own eq => ?_) (implied entry listed)
      obtain ⟨case, _, rfl⟩ := Option.map_eq_some_iff.1 eq
      exact case.2 risk within⟩

end Oigsat
