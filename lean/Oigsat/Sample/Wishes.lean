import Oigsat.Sample.Learners
/-! Required and forbidden predictions. -/
namespace Oigsat
variable {H : Class} {s : Setting} {S : List Nat} {wishes : List Wish} {α : Rat}

theorem Grants.keeps (grants : Grants H s S wishes α) : Keeps H s S α :=
  have ⟨learner, guess, style, bound, _⟩ := grants
  ⟨learner, guess, style, bound⟩

/-- The shares of a learner of the setting's style. -/
def Graph.styled {c : Context H s} (g : Graph c S) (α : Rat) (plain : s.loss = none) (orientation : Orientation) :
    Attempt { share // SharesKeep H s S α share ∧ ∀ learner : Learner, (∀ i seen y, learner i seen y = 0 ∨ ∃ v, learner i seen y = share i v) →
      (∀ v, Possible H s S v → ∀ i < S.length, learner i (v.eraseIdx i) (v.getD i 0) = share i v) → HasStyle H s S learner } := do
  if ordered : s.style = .ordered then
    let ⟨rank, keeps⟩ ← g.checkOrder α plain orientation
    return ⟨_, keeps.shares, fun _ _ follows => by simp only [HasStyle, ordered]; exact ⟨rank, follows⟩⟩
  else
    let ⟨share, keeps, whole⟩ ← g.checkShares α plain s.style orientation
    return ⟨share, keeps, fun learner values _ => by
      cases style : s.style <;> simp only [HasStyle, style]
      · exact fun i seen y => (values i seen y).elim .inl fun ⟨v, eq⟩ => eq ▸ whole style i v
      · exact absurd style ordered⟩

def Context.checkWishes (c : Context H s) (S : List Nat) (wishes : List Wish) (α : Rat) (orientation : Orientation) :
    Checked (Grants H s S wishes α) := do
  let ⟨plain⟩ ← require (s.loss = none) "required and forbidden predictions go with no loss"
  let ⟨share, keeps, styled⟩ ← (← c.graph S).styled α plain orientation
  let ⟨granted⟩ ← require (∀ w ∈ wishes, Possible H s S w.truth ∧ w.hidden < S.length ∧
    share w.hidden w.truth = if w.required then 1 else 0) "the orientation breaks a required or forbidden prediction"
  return ⟨by
    obtain ⟨learner, guess, values, agrees⟩ := keeps.1.exists_learner plain
    refine ⟨learner, guess, styled learner values agrees,
      fun v possible => error_shares plain possible (agrees v possible) ▸ keeps.2 v possible, fun w mem => ?_⟩
    obtain ⟨possible, inside, eq⟩ := granted w mem
    exact (agrees _ possible _ inside).trans eq⟩

end Oigsat
