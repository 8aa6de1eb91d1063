import Std.Tactic.BVDecide.LRAT.Checker
import Std.Tactic.BVDecide.LRAT.Parser
import Oigsat.Read.Json
/-! Refutations in LRAT, checked by the proved checker of Lean's own library. -/
namespace Oigsat
open Std.Sat Std.Tactic.BVDecide

/-- DIMACS. Its variable 1 is the library's variable 0. -/
def readCnf (input : ByteArray) : Attempt (CNF Nat) := do
  let mut (clauses, clause, i) := ((#[] : Array (CNF.Clause Nat)), ([] : CNF.Clause Nat), 0)
  for _ in 0...input.size do
    i := Json.blank input i
    if i = input.size then break
    if Json.peek input i ∈ ['c', 'p'] then
      i := Json.skip input (· ≠ 10) i
      continue
    let positive := Json.peek input i ≠ '-'
    let .ok (.nat number, next) := Json.number input (if positive then i else i + 1) | invalid s!"the formula is not DIMACS: see byte {i}"
    limit (number ≤ 100000000) "the formula has too many variables"
    i := next
    if number = 0 then (clauses, clause) := (clauses.push clause.reverse, []) else clause := (number - 1, positive) :: clause
  ensure clause.isEmpty "the formula's last clause does not end in 0"
  return ⟨clauses⟩

/-- The library numbers lemmas without gaps after the `given` clauses and one more, and has no tautologies.
No proof depends on this. -/
def renumbered (given : Nat) (steps : Array LRAT.IntAction) : Array LRAT.IntAction := Id.run do
  let mut (numbers, done) := (({} : Std.HashMap Nat Nat), (#[] : Array LRAT.IntAction))
  for step in steps do
    let new (old : Nat) := if old ≤ given then some old else numbers[old]?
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
  let .ok steps := LRAT.parseLRATProof proof | invalid "the proof is not LRAT"
  let last := steps.foldl (init := 0) fun
    | last, .addRup _ clause _ | last, .addRat _ clause .. => clause.foldl (max · ·.natAbs) last
    | last, _ => last
  limit (last ≤ 100000000) "the proof has too many variables"
  let ⟨accepts⟩ ← require (LRAT.check (renumbered cnf.clauses.size steps) (cnf.add [(last, true), (last, false)]))
    "the proof does not refute the formula"
  return ⟨fun values => by
    have := LRAT.check_sound _ _ accepts values
    cases value : values last <;> simpa [value] using this⟩

end Oigsat
