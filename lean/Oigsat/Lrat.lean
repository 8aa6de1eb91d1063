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

def checkLrat (cnf : CNF Nat) (proof : ByteArray) : Checked cnf.Unsat := do
  let .ok steps := LRAT.parseLRATProof proof | invalid "the proof is not LRAT"
  let ⟨accepts⟩ ← require (LRAT.check steps cnf) "the proof does not refute the formula"
  return ⟨LRAT.check_sound steps cnf accepts⟩

end Oigsat
