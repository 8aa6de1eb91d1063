import Oigsat.Learner.Evidence
import Oigsat.RiskSpec
/-! The evidence about a risk; `docs/certificates.md` has the format. -/
namespace Oigsat

/-- What a learner sees of a training set. `space` is the version space, and `losses` each hypothesis's loss. -/
inductive View | sequence | multiset | space | losses deriving DecidableEq

inductive Strategy
  | answers (view : View) (table : List Entry)
  /-- The `rows` are numbered after the class's. -/
  | picks (view : View) (rows : List (List Nat)) (table : List Entry)
  | preferences (table : List Entry)
  | psi (unit : Nat) (table : List Entry)
  | replay

inductive Hardness
  | prior (weights : List Nat)
  /-- Its `parts` only say where a search may stop, and the claim says so too. -/
  | everyRanking
  | replay

end Oigsat
