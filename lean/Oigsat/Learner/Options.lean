import Oigsat.Learner.Kinds
/-! At the decisions that one choice answers, a learner of any kind does no better than a lottery among few options. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {risk : Risk} {kind : Kind}

/-- Whether the options are labels. Otherwise they are hypotheses. -/
def Kind.namesLabels (kind : Kind) (s : Setting) : Bool := kind.orients || kind.scores && s.listSize ≠ 1

/-- Decisions with the same key are answered by one choice. Under lists or marks one order may use several hypotheses. -/
def Kind.choice (kind : Kind) (s : Setting) (d : Decision) : Decision :=
  { seen := d.seen, position := if kind.orients then d.position else 0
    x := if kind.seesX || kind.scores && (s.listSize ≠ 1 || s.undefined.isSome) then d.x else 0 }

/-- The hypotheses that are defined at a point; all, if none is. -/
def Context.speaking (x : Nat) : List Nat :=
  let defined := c.all.filter fun h => some (c.label h x) ≠ s.undefined
  if defined = [] then c.all else defined

def Context.options (kind : Kind) (d : Decision) : List Nat :=
  if kind.namesLabels s then labels H s
  else if kind.scores && kind.mustFit then cheapest (c.speaking d.x) (c.loss d.seen) else c.among kind d.seen

def Context.says (kind : Kind) (x option : Nat) : Nat := if kind.namesLabels s then option else c.label option x

theorem Context.speaking_subset {x h : Nat} (mem : h ∈ c.speaking x) : h ∈ H.all := by
  simp only [Context.speaking, c.all_eq] at mem
  split at mem
  · exact mem
  · exact (List.mem_filter.1 mem).1

theorem Context.speaking_ne_nil (x : Nat) : c.speaking x ≠ [] := by
  simp only [Context.speaking, c.all_eq]
  split
  · exact c.all_ne_nil
  · assumption

theorem Context.mem_speaking {x g h : Nat} (row : g ∈ H.all) (defined : H.label g x ∈ labels H s) :
    h ∈ c.speaking x ↔ h ∈ H.all ∧ H.label h x ∈ labels H s := by
  simp only [Context.speaking, c.all_eq, c.label_eq]
  rw [if_neg (List.ne_nil_of_mem (List.mem_filter.2 ⟨row, decide_eq_true (mem_labels.1 defined).2⟩))]
  simp [mem_labels, c.sane.label_lt]

include c in
/-- A learner that is right on few enough labels does no better than to name them. -/
theorem Context.exists_list (plain : s.loss = none) {pays : Nat → Rat} (sure : ∀ y, pays y = 1 ∨ pays y = 0)
    (few : ((labels H s).filter (pays · ≠ 1)).length ≤ s.listSize) :
    ∃ lottery, IsLottery s (labels H s) false lottery ∧ ∀ y ∈ labels H s, drawing s lottery id y ≤ pays y := by
  obtain ⟨pick, among, some, short, covers⟩ : ∃ pick : List Nat, (∀ y ∈ pick, y ∈ labels H s) ∧ pick ≠ [] ∧ pick.length ≤ s.listSize ∧
      ∀ y ∈ (labels H s).filter (pays · ≠ 1), y ∈ pick := by
    by_cases none : (labels H s).filter (pays · ≠ 1) = []
    · obtain ⟨y, mem⟩ := List.exists_mem_of_ne_nil _ c.sane.someLabel
      exact ⟨[y], List.forall_mem_singleton.2 mem, nofun, c.sane.listSize, fun _ mem => absurd none (List.ne_nil_of_mem mem)⟩
    · exact ⟨_, fun _ mem => (List.mem_filter.1 mem).1, none, few, fun _ => id⟩
  refine ⟨[(pick, 1)], ⟨by simp, .inr rfl, List.forall_mem_singleton.2 ⟨among, some, short, nofun⟩⟩, fun y mem => ?_⟩
  rw [c.drawing_single Nat.one_pos, c.plain plain, Rat.one_mul]
  rcases sure y with wrong | right
  · obtain ⟨z, _, eq⟩ := least_mem some fun z => c.price (id z) y
    rw [← eq, wrong, c.price_eq plain]
    split <;> decide
  · refine right ▸ Rat.natCast_le_natCast (b := 0).2 (Nat.le_trans (least_le (covers y (List.mem_filter.2 ⟨mem, ?_⟩))) ?_)
    · rw [right]; decide
    · simp [c.price_eq plain]

/-- A learner that names one label does no better than the defined hypothesis of least score. -/
theorem Context.le_scoring (single : s.listSize = 1) {score : Nat → Rat} {h x y : Nat} (mem : h ∈ c.speaking x)
    (least : ∀ g ∈ c.speaking x, score h ≤ score g) (known : y ∈ labels H s) :
    cost s (H.label h x) y ≤ Oigsat.scoring H s (byScore score) x y := by
  by_cases loss : s.loss.isSome
  · rw [Oigsat.scoring, if_pos loss]
    refine le_max? (fun h => cost s (H.label h x) y) (List.mem_filter.2 ⟨c.speaking_subset mem, List.all_eq_true.2 fun g row => ?_⟩)
    exact decide_eq_true (least g (by simpa [Context.speaking, (c.sane.loss loss).2, List.filter_eq_self.2] using row))
  have plain := Option.not_isSome_iff_eq_none.1 loss
  rcases scoring_cases (H := H) plain score x y with wrong | ⟨right, _⟩
  · rw [wrong, cost, plain]; dsimp only; split <;> decide
  obtain ⟨g, row, rfl, beats⟩ := scoring_right plain single (right ▸ by decide : Oigsat.scoring H s (byScore score) x y ≠ 1)
  have ⟨own, defined⟩ := (c.mem_speaking row known).1 mem
  have gives : H.label h x = H.label g x := Classical.byContradiction fun other =>
    Rat.not_le.2 (beats h own defined other) (least g ((c.mem_speaking row known).2 ⟨row, known⟩))
  simp [right, cost, plain, gives]

theorem Kind.Has.lottery (has : kind.Has H s risk) (suits : kind.Suits s) (d : Decision) :
    ∃ lottery, IsLottery s (c.options kind d) false lottery ∧
      ∀ e, kind.choice s e = kind.choice s d → ∀ y ∈ labels H s, drawing s lottery (c.says kind e.x) y ≤ risk e y := by
  unfold Context.options Context.says
  by_cases orients : kind.orients
  · have same {e} (eq : kind.choice s e = kind.choice s d) : e = d := by
      rcases of_decide_eq_true orients with rfl | rfl <;> exact eq
    simp only [Kind.namesLabels, orients, Bool.true_or, if_true]
    suffices ∃ lottery, IsLottery s (labels H s) false lottery ∧ ∀ y ∈ labels H s, drawing s lottery id y ≤ risk d y from
      this.imp fun _ => And.imp_right fun below e eq => same eq ▸ below
    rcases of_decide_eq_true orients with rfl | rfl
    · obtain ⟨lottery, is, follows⟩ := has d
      exact ⟨lottery, is, fun y _ => follows ▸ Rat.le_refl⟩
    obtain ⟨rank, follows⟩ := has
    refine c.exists_list (Option.not_isSome_iff_eq_none.1 fun loss => (suits loss).2 rfl) (fun y => by rw [follows]; split <;> simp)
      (few_make_list (fun y => rank (d.sample y)) fun y _ right => ?_)
    have makes : MakesList H s y _ := Classical.byContradiction fun fails => of_decide_eq_true right ((follows d y).trans (if_neg fails))
    exact makes.mono fun z _ _ well => decide_eq_true (Rat.natCast_le_natCast.1 (of_decide_eq_true well).2)
  rw [Bool.not_eq_true] at orients
  cases scores : kind.scores
  · obtain ⟨lottery, ⟨tickets, single, entries⟩, follows⟩ := has.picks c scores orients d.seen
    simp only [Kind.namesLabels, orients, scores, Bool.false_and, Bool.or_false, Bool.false_eq_true, if_false, c.label_eq]
    refine ⟨lottery, ⟨tickets, single, fun entry mem => have ⟨a, b, c, _⟩ := entries entry mem; ⟨a, b, c, nofun⟩⟩, fun e eq y _ => ?_⟩
    rw [← follows e.x e.position, ← show e.seen = d.seen from congrArg (·.seen) eq]
    exact Rat.le_refl
  obtain ⟨score, fitting, follows⟩ := has.scored c scores d.seen d.x
  have point {e} (eq : kind.choice s e = kind.choice s d) (apart : kind.seesX ∨ s.listSize ≠ 1 ∨ s.undefined.isSome) : e.x = d.x := by
    simpa [Kind.choice, scores, apart] using congrArg (·.x) eq
  have follows {e} (eq : kind.choice s e = kind.choice s d) := follows e (congrArg (·.seen) eq) fun sees => point eq (.inl sees)
  by_cases single : s.listSize = 1
  · obtain ⟨h, mem, least⟩ := exists_least score (c.speaking_ne_nil d.x)
    simp only [Kind.namesLabels, orients, scores, single, ne_eq, not_true, decide_false, Bool.and_false, Bool.or_false, Bool.false_eq_true,
      if_false, Bool.true_and, c.label_eq]
    refine ⟨[([h], 1)], ⟨by simp, .inr rfl, List.forall_mem_singleton.2 ⟨List.forall_mem_singleton.2 ?_, nofun, c.sane.listSize, nofun⟩⟩,
      fun e eq y known => ?_⟩
    · split
      next mustFit => exact mem_cheapest.2 ⟨mem, fun g other => fitting mustFit h (c.speaking_subset mem) g (c.speaking_subset other) (least g other)⟩
      next free => simpa [Context.among, free] using c.speaking_subset mem
    have same : c.speaking e.x = c.speaking d.x := by
      cases marked : s.undefined with
      | none => simp [Context.speaking, marked]
      | some => rw [point eq (by simp [marked])]
    rw [follows eq, c.drawing_single Nat.one_pos]
    exact Rat.le_trans (le_of_eq (c.priced ..).symm) (c.le_scoring single (same ▸ mem) (same ▸ least) known)
  · have plain : s.loss = none := Option.not_isSome_iff_eq_none.1 fun loss => single (suits loss).1
    simp only [Kind.namesLabels, scores, single, ne_eq, not_false_eq_true, decide_true, Bool.and_true, Bool.or_true, if_true]
    refine (c.exists_list plain (fun y => (scoring_cases plain score d.x y).imp_right (·.1)) (scoring_few plain ..)).imp fun _ =>
      And.imp_right fun below e eq => ?_
    rw [follows eq, point eq (.inr (.inl single))]
    exact below

end Oigsat
