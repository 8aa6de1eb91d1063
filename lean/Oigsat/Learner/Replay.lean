import Std.Data.HashMap
import Oigsat.Certificate
import Oigsat.Learner.Cases
/-! Stored learners, replayed on every case by the specification's own definitions. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

abbrev OfKind (H : Class) (demand : Demand) := { risk : Risk // demand.kind.Has H.rows.length H.label demand.randomized risk }

def unsuited := "that type of evidence proves nothing here"

/-- A lottery that the learner may not hold yields to the first hypothesis that fits. -/
def Context.mend (randomized mustFit : Bool) (seen : Labelled) (wish : Lottery) : Lottery :=
  let among := contenders c.size c.label mustFit seen
  let first := ((contenders c.size c.label true seen).head?.filter (· ∈ among)).getD (among.headD 0)
  if 0 < (∑ entry ∈ wish, entry.2) ∧ (randomized ∨ wish.length = 1) then
    wish.map fun entry => (if entry.1 ∈ among then entry.1 else first, entry.2)
  else [(first, 1)]

theorem Context.mend_isLottery (randomized mustFit : Bool) (seen : Labelled) (wish : Lottery) :
    IsLottery randomized (contenders H.rows.length H.label mustFit seen) (c.mend randomized mustFit seen wish) := by
  simp only [Context.mend, c.size_eq, c.label_eq]
  generalize contenders _ _ mustFit seen = among, (contenders H.rows.length H.label true seen).head? = fit
  have first (some : among ≠ []) : (fit.filter (· ∈ among)).getD (among.headD 0) ∈ among := by
    cases found : fit.filter (· ∈ among) with
    | none => cases among <;> simp at some ⊢
    | some h => exact of_decide_eq_true (Option.filter_eq_some_iff.1 found).2
  split
  next fine =>
    refine ⟨by simpa using fine.1, by simpa using fine.2, fun some => List.forall_mem_map.2 fun entry _ => ?_⟩
    dsimp only
    split
    · assumption
    · exact first some
  next => exact ⟨by simp, .inr rfl, fun some => List.forall_mem_singleton.2 (first some)⟩

def keyOf (seen : Labelled) : List Nat := seen.map (·.1) ++ seen.map (·.2)

/-- The learner that has a wish for each key. -/
def Context.drawer (wish : Labelled → List Nat → Lottery) : Attempt (OfKind H demand) :=
  let draws (mustFit : Bool) (key : Labelled → Nat → List Nat) : Risk :=
    fun seen x => drawing c.label (c.mend demand.randomized mustFit seen (wish seen (key seen x))) x
  match kind : demand.kind with
  | .optimal => pure ⟨draws true fun seen x => keyOf seen ++ [x], kind ▸ ⟨_, fun _ _ => ⟨c.mend_isLottery .., by rw [← c.label_eq]⟩⟩⟩
  | .proper => pure ⟨draws false fun seen _ => keyOf seen, kind ▸ ⟨_, fun _ _ => ⟨c.mend_isLottery .., by rw [← c.label_eq]⟩⟩⟩
  | .erm | .worstErm =>
    pure ⟨draws true fun seen _ => keyOf seen, kind ▸ ⟨_, fun _ _ => ⟨c.mend_isLottery .., by rw [← c.label_eq]⟩⟩⟩
  | _ => invalid unsuited

def byKey (table : List Entry) : Std.HashMap (List Nat) Entry := .ofList (table.map fun entry => (entry.key, entry))

def Context.preferring (table : List Entry) : Attempt (OfKind H demand) :=
  let table := byKey table
  let listed (key : List Nat) := (table[key]?.map (·.hypotheses)).getD []
  let rank (key : List Nat) (h : Nat) := ((listed key).idxOf? h).getD (c.size + h)
  let ranks (key : Labelled → Nat → List Nat) : Risk :=
    fun seen x => minimizing c.label (contenders c.size c.label true seen) (rank (key seen x) ·) x
  match kind : demand.kind with
  | .global => pure ⟨ranks fun _ _ => [], kind ▸ ⟨rank [], by simp [ranks]⟩⟩
  | .local => pure ⟨ranks fun _ x => [x], kind ▸ ⟨(rank [·]), by simp [ranks]⟩⟩
  | .acyclic => pure ⟨ranks fun seen x => (x :: seen.map (·.1)).mergeSort, by rw [kind]; exact ⟨rank, by simp [ranks]⟩⟩
  | _ => c.drawer demand fun seen key =>
    ((listed key).find? fun h => demand.kind.mustFit → misses c.label seen h = 0).toList.map (·, 1)

def Context.weighing (unit : Nat) (table : List Entry) : Attempt (OfKind H demand) := do
  let values := Std.HashMap.ofList (table.map fun entry => (entry.key, entry.numbers.toArray.map fun value : Nat => (value / unit : Rat)))
  let keys := if demand.kind.seesX then (List.range H.points.length).map ([·]) else [[]]
  ensure (keys.length = table.length && keys.all fun key => (values.getD key #[]).size = c.size)
    "psi does not have one value for each hypothesis under each key"
  let ψ (key : List Nat) (h : Nat) := (values.getD key #[]).getD h 0
  let weighs (key : Nat → List Nat) : Risk :=
    fun seen x => minimizing c.label (List.range c.size) (fun h => misses c.label seen h / seen.length + ψ (key x) h) x
  match kind : demand.kind with
  | .weightedGlobal => pure ⟨weighs fun _ => [], kind ▸ ⟨ψ [], by simp [weighs]⟩⟩
  | .weightedLocal => pure ⟨weighs ([·]), kind ▸ ⟨(ψ [·]), by simp [weighs]⟩⟩
  | _ => invalid unsuited

def Context.replay (risk : Risk) (n : Nat) (α : Rat) : Checked (∀ sample, IsCase H demand.repeats n sample → mistakes risk sample ≤ α) := do
  let ⟨cases, mem⟩ ← c.cases demand.repeats n
  let ⟨keeps⟩ ← require (cases.all (mistakes risk · ≤ α)) s!"the learner needs more than {α} at n = {n}"
  return ⟨fun sample case => of_decide_eq_true (List.all_eq_true.1 keeps sample ((mem _).2 case))⟩

/-- Any consistent learner is right wherever the hypotheses that fit agree. -/
theorem drawing_le_every_choice {label : Nat → Nat → Nat} {randomized : Bool} {among : List Nat} {lottery : Lottery}
    (is : IsLottery randomized among lottery) (some : among ≠ []) (x y : Nat) :
    drawing label lottery x y ≤ minimizing label among (fun _ => 0) x y := by
  rcases minimizing_cases label among (fun _ => 0) x y with right | wrong
  · rw [right, drawing, sum_eq_zero fun entry mem => if_pos <| Classical.byContradiction fun wrong =>
      have ⟨_, _, _, lower⟩ := minimizing_right right (is.2.2 some entry mem) wrong; Rat.lt_irrefl lower]
    simp [Rat.div_def]
  · exact wrong ▸ (fraction_chance is.1 (sum_le_sum fun entry _ => by split <;> omega)).2

def Context.checkGuarantee (α : Rat) (guarantee : Guarantee) : Checked (demand.Met H α) := do
  let ⟨nonneg⟩ ← require (0 ≤ α) "alpha is negative"
  if worst : demand.kind = .worstErm then
    let .everyChoice := guarantee | invalid unsuited
    let ⟨keeps⟩ ← c.replay demand (fun seen => minimizing c.label (contenders c.size c.label true seen) fun _ => 0) demand.n α
    return ⟨nonneg, (if_pos worst).mpr fun risk has sample case => Rat.le_trans (sum_le_sum fun i _ => by
      obtain ⟨pick, picks⟩ := worst ▸ has
      simp only [(picks ..).2, c.size_eq, c.label_eq]
      exact drawing_le_every_choice (picks _ 0).1 (case.fitted (List.eraseIdx_sublist ..).subset _) ..) (keeps sample case)⟩
  else
    let ⟨risk, has⟩ ← match guarantee, demand.randomized with
      | .preferences table, false => c.preferring demand table
      | .psi unit table, false => c.weighing demand unit table
      | .lotteries table, true =>
        let table := byKey table
        c.drawer demand fun _ key => (table[key]?.map fun entry => entry.hypotheses.zip entry.numbers).getD []
      | _, _ => invalid unsuited
    let ⟨given⟩ ← checkEach (fun pair : Nat × Nat => c.replay demand risk pair.1 pair.2) demand.given
    let ⟨keeps⟩ ← c.replay demand risk demand.n α
    return ⟨nonneg, (if_neg worst).mpr ⟨risk, has, keeps, given⟩⟩

/-- The worst consistent learner errs as often as this one. -/
def Context.blame (worst : demand.kind = .worstErm) (table : List Entry) : Attempt (Unmet H demand) := do
  let ⟨risk, has⟩ ← c.preferring demand table
  let ⟨cases, mem⟩ ← c.cases demand.repeats demand.n
  return ⟨cases.foldl (fun most sample => max most (mistakes risk sample)) 0, fun α met =>
    cases.foldlRecOn (motive := (· ≤ α)) _ met.1 fun most low sample inside => by
      rw [Rat.max_def]
      split
      · exact (if_pos worst).mp met.2 risk has sample ((mem _).1 inside)
      · exact low⟩

end Oigsat
