import Std.Data.HashSet
/-! Propositional refutations with hints. A literal is a variable or its negative. -/
namespace Oigsat

abbrev Clause := List Int

/-- Each hint leaves one literal to be true, until one leaves none. -/
def propagates (known : Array Clause) (wrong : Std.HashSet Int) : List Nat → Bool
  | [] => false
  | hint :: hints =>
    match known[hint]?.map (·.filter (!wrong.contains ·)) with
    | none => false
    | some [] => true
    | some (literal :: others) => others.all (· = literal) && propagates known (wrong.insert (-literal)) hints

/-- Each step has a clause and its hints. -/
def refutes (known : Array Clause) : List (Clause × List Nat) → Bool
  | [] => known.back? = some []
  | (clause, hints) :: steps =>
    hints.all (· < known.size) && propagates known (.ofList clause) hints && refutes (known.push clause) steps

variable {holds : Int → Prop} {known : Array Clause}

theorem propagates_sound (consistent : ∀ literal, holds literal → ¬ holds (-literal))
    (satisfied : ∀ clause ∈ known, ∃ literal ∈ clause, holds literal) {wrong : Std.HashSet Int} {hints : List Nat}
    (follows : propagates known wrong hints) : ∃ literal ∈ wrong, holds literal := by
  induction hints generalizing wrong with
  | nil => cases follows
  | cons hint hints ih =>
    rw [propagates] at follows
    cases found : known[hint]? with
    | none => simp [found] at follows
    | some clause =>
      obtain ⟨own, mem, true⟩ := satisfied clause (Array.mem_of_getElem? found)
      refine Classical.byContradiction fun none => ?_
      have left : own ∈ clause.filter (!wrong.contains ·) := List.mem_filter.2 ⟨mem, by simpa using fun inside => none ⟨own, inside, true⟩⟩
      rw [found, Option.map_some] at follows
      generalize clause.filter _ = rest at left follows
      cases rest with
      | nil => cases left
      | cons literal others =>
        simp only [Bool.and_eq_true, List.all_eq_true, decide_eq_true_eq] at follows
        obtain rfl : own = literal := (List.mem_cons.1 left).elim id (follows.1 own)
        obtain ⟨other, inside, also⟩ := ih follows.2
        rcases Std.HashSet.mem_insert.1 inside with same | earlier
        · exact consistent own true (eq_of_beq same ▸ also)
        · exact none ⟨other, earlier, also⟩

theorem refutes_sound (consistent : ∀ literal, holds literal → ¬ holds (-literal))
    (satisfied : ∀ clause ∈ known, ∃ literal ∈ clause, holds literal) {steps : List (Clause × List Nat)} : ¬ refutes known steps := by
  induction steps generalizing known with
  | nil => exact fun ends => by simpa using satisfied [] (Array.mem_of_back? (of_decide_eq_true ends))
  | cons step steps ih =>
    simp only [refutes, Bool.and_eq_true]
    refine fun ⟨⟨_, follows⟩, rest⟩ => ih (fun clause mem => ?_) rest
    rcases Array.mem_push.1 mem with earlier | rfl
    · exact satisfied clause earlier
    · simpa using propagates_sound consistent satisfied follows

end Oigsat
