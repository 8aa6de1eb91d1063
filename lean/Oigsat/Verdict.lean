/-! A check returns the proof of what it has checked, or the reason why it has none. -/
namespace Oigsat

inductive Failure
  | invalid (why : String)
  /-- The certificate is too large, or of a later version. -/
  | refused (why : String)
  /-- It uses a rule that has no proof here. -/
  | unproved (rule : String)

abbrev Attempt := Except Failure

structure Proof (fact : Prop) : Type where
  down : fact

macro "Checked " fact:term:max : term => `(Attempt (Proof $fact))

def invalid {α : Type} (why : String) : Attempt α := .error (.invalid why)

@[macro_inline] def require (fact : Prop) [Decidable fact] (why : String) : Checked fact :=
  if holds : fact then .ok ⟨holds⟩ else invalid why

/-- A rule of the format that no proof needs. -/
@[macro_inline] def ensure (condition : Bool) (why : String) : Attempt Unit :=
  if condition then .ok () else invalid why

@[macro_inline] def limit (small : Bool) (why : String) : Attempt Unit :=
  if small then .ok () else .error (.refused why)

def checkEach {ι : Type} {fact : ι → Prop} (check : ∀ x, Checked (fact x)) :
    ∀ items : List ι, Checked (∀ x ∈ items, fact x)
  | [] => pure ⟨by simp⟩
  | x :: rest => do
    let ⟨first⟩ ← check x
    let ⟨others⟩ ← checkEach check rest
    return ⟨List.forall_mem_cons.2 ⟨first, others⟩⟩

end Oigsat
