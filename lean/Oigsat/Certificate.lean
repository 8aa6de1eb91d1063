import Oigsat.Risk.Evidence
import Oigsat.Sample.Evidence
/-! What a certificate holds; `docs/certificates.md` has the format. -/
namespace Oigsat

inductive Statement
  | hall (setting : Setting) (samples : Samples) (relation : Relation) (α : Rat) (lower : Option Lower) (upper : Option Upper)
  /-- A wish has a position, the number of a vertex, and whether it is required. -/
  | wishes (setting : Setting) (sample : List Nat) (wishes : List (Nat × Nat × Bool)) (relation : Relation) (α : Rat)
      (lower : Option Witness) (upper : Option Orientation)
  | learner (setting : Setting) (demand : Demand) (relation : Relation) (α : Rat) (lower : Option Refutation) (upper : Option Guarantee)
  | risk (setting : Setting) (trial : Trial) (lower : Option (Rat × Hardness)) (upper : Option (Rat × Strategy))
  /-- The specification cannot say what this one claims. -/
  | unspecified (what : String)

structure Certificate where
  hypotheses : Class
  trees : List Tree
  statements : List Statement

end Oigsat
