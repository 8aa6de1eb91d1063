import Oigsat.LearnerSpec
/-! The evidence about a kind of learner; `docs/certificates.md` has the format. -/
namespace Oigsat

/-- For each key: lists of preferences, and a number for each of them or for each hypothesis. -/
structure Entry where
  key : List Nat
  lists : List (List Nat) := []
  numbers : List Nat := []

inductive Guarantee
  | preferences (table : List Entry)
  | lotteries (table : List Entry)
  | psi (unit : Nat) (table : List Entry)
  | everyChoice

inductive Truth | row (h : Nat) | labels (labels : List Nat)

/-- A sample, and how it is labelled. -/
abbrev StoredCase := List Nat × Truth

/-- Clauses about a learner that keeps `α`, each with its levels, and steps with their hints. -/
structure Hinted where
  α : Nat
  cases : List StoredCase
  duels : List (Nat × Nat)
  clauses : List (List Int × List (Nat × Nat))
  unit : Nat
  steps : List (List Int × List Nat)

inductive Refutation
  | preferences (table : List Entry)
  | weights (cases : List StoredCase) (weights : List Nat)
  | core (cases : List StoredCase)
  | hollow (labelling : Labelled)
  | clashes (cases : List StoredCase) (clashes : List (List Nat)) (weights : List Nat)
  | hinted (proof : Hinted)
  | unproved (rule : String)

def unsuited := "that type of evidence proves nothing here"

abbrev Setting.IsPlain (s : Setting) : Prop := s.agnostic = false ∧ s.listSize = 1 ∧ s.undefined = none ∧ s.loss = none

end Oigsat
