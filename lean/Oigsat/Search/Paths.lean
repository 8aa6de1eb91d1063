import Oigsat.Basic.Lists
/-! The way of a selection through a tree. A step of a path is a point, and whether it is taken. -/
namespace Oigsat

abbrev Path := List (Nat × Bool)

def Path.taken (path : Path) : List Nat := (path.filter (·.2)).map (·.1)

def follows : Path → List Nat → Bool
  | [], _ => true
  | (x, true) :: path, M => x ∈ M && follows path (M.erase x)
  | (x, false) :: path, M => x ∉ M && follows path M

/-- It leaves the path by taking a point, and so goes to an earlier leaf. -/
def earlier : Path → List Nat → Bool
  | [], _ => false
  | (x, true) :: path, M => x ∈ M && earlier path (M.erase x)
  | (x, false) :: path, M => x ∈ M || earlier path M

variable {path : Path} {M N : List Nat} {x : Nat}

theorem follows_split (here : follows path M) : follows (path ++ [(x, true)]) M ∨ follows (path ++ [(x, false)]) M := by
  induction path generalizing M with
  | nil => simpa [follows] using Decidable.em _
  | cons step path ih =>
    obtain ⟨z, _ | _⟩ := step <;> simp only [follows, List.cons_append, Bool.and_eq_true] at here ⊢ <;>
      simpa only [here.1, true_and] using ih here.2

theorem earlier_take : earlier (path ++ [(x, true)]) M = earlier path M := by
  induction path generalizing M with
  | nil => simp [earlier]
  | cons step path ih => obtain ⟨z, _ | _⟩ := step <;> simp [earlier, ih]

theorem earlier_drop (before : earlier (path ++ [(x, false)]) M) : earlier path M ∨ follows (path ++ [(x, true)]) M := by
  induction path generalizing M with
  | nil => simpa [earlier, follows] using before
  | cons step path ih =>
    obtain ⟨z, _ | _⟩ := step <;> by_cases has : z ∈ M <;> simp [earlier, follows, has] at before ⊢ <;> exact ih before

theorem earlier_mono (before : earlier path M) (more : ∀ x, M.count x ≤ N.count x) : earlier path N := by
  induction path generalizing M N with
  | nil => exact before
  | cons step path ih =>
    have subset {z} (mem : z ∈ M) : z ∈ N := List.count_pos_iff.1 (Nat.lt_of_lt_of_le (List.count_pos_iff.2 mem) (more z))
    obtain ⟨z, _ | _⟩ := step <;> simp only [earlier, Bool.and_eq_true, Bool.or_eq_true, decide_eq_true_eq] at before ⊢
    · exact before.imp subset (ih · more)
    · exact before.imp subset (ih · fun x => by simpa only [List.count_erase] using Nat.sub_le_sub_right (more x) _)

theorem exists_rest (here : follows path M) : ∃ R, M.Perm (path.taken ++ R) ∧ ∀ x ∈ R, (x, false) ∉ path := by
  induction path generalizing M with
  | nil => exact ⟨M, .refl _, by simp⟩
  | cons step path ih =>
    obtain ⟨z, _ | _⟩ := step <;> simp only [follows, Bool.and_eq_true, decide_eq_true_eq] at here <;>
      obtain ⟨R, perm, kept⟩ := ih here.2
    · refine ⟨R, perm, fun x mem => ?_⟩
      have : x ≠ z := fun eq => here.1 (eq ▸ perm.mem_iff.2 (List.mem_append_right _ mem))
      simpa [this] using kept x mem
    · exact ⟨R, (List.perm_cons_erase here.1).trans (perm.cons z), by simpa using kept⟩

end Oigsat
