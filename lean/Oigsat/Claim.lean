import Oigsat.LearnerSpec
/-! What the checker reports. -/
namespace Oigsat

inductive Question
  | hall (setting : Setting) (samples : Samples)
  | learner (demand : Demand)

structure Claim where
  question : Question
  relation : Relation
  α : Rat

def Question.Enough (H : Class) : Question → Rat → Prop
  | .hall setting samples => Suffices H setting samples
  | .learner demand => demand.Met H

def Claim.Holds (H : Class) (claim : Claim) : Prop := claim.relation.Holds (claim.question.Enough H) claim.α

end Oigsat
