import Oigsat.RiskSpec
/-! What the checker reports. -/
namespace Oigsat

inductive Question
  | hall (setting : Setting) (samples : Samples)
  | wishes (setting : Setting) (sample : List Nat) (wishes : List Wish)
  | learner (setting : Setting) (demand : Demand)
  | risk (setting : Setting) (trial : Trial)

structure Claim where
  question : Question
  relation : Relation
  α : Rat

def Question.Enough (H : Class) : Question → Rat → Prop
  | .hall setting samples => Suffices H setting samples
  | .wishes setting sample wished => fun α => 0 ≤ α ∧ Grants H setting sample wished α
  | .learner setting demand => demand.Met H setting
  | .risk setting trial => trial.Passed H (trial.styled setting)

def Claim.Holds (H : Class) (claim : Claim) : Prop := claim.relation.Holds (claim.question.Enough H) claim.α

end Oigsat
