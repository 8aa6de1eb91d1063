import Std.Tactic.BVDecide.LRAT.Checker
import Std.Tactic.BVDecide.LRAT.Parser
import Oigsat.Read.Json
/-! Refutations in LRAT, checked by the proved checker of Lean's own library. -/
namespace Oigsat
open Std.Sat Std.Tactic.BVDecide

/-- DIMACS. Its variable 1 is the library's variable 0. -/
def readCnf (input : ByteArray) : Attempt (CNF Nat) := do
  let number (i : Nat) : Attempt (Nat × Nat) := do
    let .ok (.nat value, stop) := Json.number input i | invalid s!"the formula is not DIMACS: see byte {i}"
    ensure (stop < Json.blank input stop || stop = input.size) s!"the formula is not DIMACS: see byte {stop}"
    return (value, Json.blank input stop)
  let mut (clauses, clause, header) := ((#[] : Array (CNF.Clause Nat)), ([] : CNF.Clause Nat), (none : Option (Nat × Nat)))
  let mut i := Json.blank input (Json.start input)
  for _ in 0...input.size do
    if i = input.size then break
    if Json.peek input i = 'c' then
      i := Json.blank input (Json.skip input (· ≠ 10) i)
    else if let some (variables, _) := header then
      let positive := Json.peek input i ≠ '-'
      let (value, next) ← number (if positive then i else i + 1)
      ensure (value ≤ variables && (positive || 0 < value)) s!"the formula has a variable outside its header's: see byte {i}"
      i := next
      if value = 0 then (clauses, clause) := (clauses.push clause.reverse, []) else clause := (value - 1, positive) :: clause
    else
      ensure (input.extract i (i + 6) = "p cnf ".toUTF8) "the formula does not begin with `p cnf`"
      let (variables, next) ← number (Json.blank input (i + 6))
      let (count, next) ← number next
      limit (variables ≤ 100000000) "the formula has too many variables"
      (header, i) := (some (variables, count), next)
  ensure (clause.isEmpty && header.any (·.2 = clauses.size)) "the formula does not have the clauses that its header counts"
  return ⟨clauses⟩

/-- The library numbers lemmas without gaps after the `given` clauses and one more, and has no tautologies.
No proof depends on this. -/
def renumbered (cnf : CNF Nat) (steps : Array LRAT.IntAction) : Array LRAT.IntAction := Id.run do
  let given := cnf.clauses.size
  let kept := cnf.clauses.map fun clause => clause.all fun (x, sign) => (x, !sign) ∉ clause
  let mut (numbers, done) := (({} : Std.HashMap Nat Nat), (#[] : Array LRAT.IntAction))
  for step in steps do
    let new (old : Nat) := if old ≤ given then Option.guard (fun old => kept.getD (old - 1) false) old else numbers[old]?
    let next := given + 2 + numbers.size
    match step with
    | .del olds => done := done.push (.del (olds.filterMap new))
    | .addEmpty _ hints => done := done.push (.addEmpty next (hints.filterMap new))
    | .addRup old clause hints | .addRat old clause _ hints _ =>
      if clause.any (clause.contains <| -·) then continue
      let partners := if let .addRat _ _ _ _ partners := step then partners else #[]
      let pivot := (clause[0]!.natAbs, decide (0 < clause[0]!))
      done := done.push <| if partners.isEmpty ∧ !hints.isEmpty then .addRup next clause (hints.filterMap new)
        else .addRat next clause pivot (hints.filterMap new) (partners.filterMap fun (partner, own) => (new partner).map (·, own.filterMap new))
      numbers := numbers.insert old next
  return done

/-- The library knows only the formula's variables, so a clause that is always true brings in the proof's. -/
def checkLrat (cnf : CNF Nat) (proof : ByteArray) : Checked cnf.Unsat := do
  let .ok steps := LRAT.parseLRATProof (if Json.peek proof (proof.size - 1) = '0' then proof.push 10 else proof)
    | invalid "the proof is not LRAT"
  let last := steps.foldl (init := 0) fun
    | last, .addRup _ clause _ | last, .addRat _ clause .. => clause.foldl (max · ·.natAbs) last
    | last, _ => last
  limit (last ≤ 100000000) "the proof has too many variables"
  let ⟨accepts⟩ ← require (LRAT.check (renumbered cnf steps) (cnf.add [(last, true), (last, false)]))
    "the proof does not refute the formula"
  return ⟨fun values => by
    have := LRAT.check_sound _ _ accepts values
    cases value : values last <;> simpa [value] using this⟩

end Oigsat
