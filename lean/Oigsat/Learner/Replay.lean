import Oigsat.Learner.Tables
/-! Stored learners, replayed on every case. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand)

def Context.replay (risk : Risk) (n : Nat) (α : Rat) : Checked (demand.KeptBy H s risk n α) := do
  let ⟨samples, covers⟩ ← c.samples demand n
  let ⟨keeps⟩ ← require (∀ S ∈ samples, ∀ sample ∈ c.cases demand n S, mistakes risk sample ≤ α + c.step * c.credit sample)
    s!"the learner needs more than {α} at n = {n}"
  return ⟨fun sample case => have ⟨S, listed, mem⟩ := covers sample case; c.credit_eq _ ▸ keeps S listed sample mem⟩

/-- The most that a full list of hypotheses of least training loss can pay. -/
def Context.everyChoice : Risk := fun d y =>
  let best := c.best d.seen
  if s.loss.isSome then (best.map fun h => cost s (c.label h d.x) y).max?.getD 0
  else if best.countP (c.label · d.x ≠ y) < min s.listSize best.length then 0 else 1

theorem Context.le_everyChoice {risk : Risk} (has : Kind.worstErm.Has H s risk) (d : Decision) (y : Nat) : risk d y ≤ c.everyChoice d y := by
  obtain ⟨lottery, ⟨tickets, _, entries⟩, follows⟩ := has d.seen
  rw [show risk d = _ from follows d.x d.position, drawing]
  refine div_le_of_le_mul (Rat.natCast_pos.2 tickets) ?_
  rw [cast_sum, mul_sum]
  refine sum_le_sum fun entry drawn => Rat.mul_comm (c.everyChoice d y) _ ▸ Rat.mul_le_mul_of_nonneg_left ?_ Rat.natCast_nonneg
  obtain ⟨among, some, _, full⟩ := entries entry drawn
  simp only [c.best_eq] at among full
  have low (h) (mem : h ∈ entry.1) := (min?_spec (entry.1.map fun h => cost s (H.label h d.x) y) (by simpa)).2 _ (List.mem_map_of_mem mem)
  obtain ⟨h, mem⟩ := List.exists_mem_of_ne_nil _ some
  simp only [Context.everyChoice, c.label_eq]
  split
  · exact Rat.le_trans (low h mem) (le_max? (fun h => cost s (H.label h d.x) y) (among h mem))
  have plain := Option.not_isSome_iff_eq_none.1 ‹¬ s.loss.isSome›
  split
  next few =>
    obtain ⟨g, picked, gives⟩ : ∃ g ∈ entry.1, H.label g d.x = y := Classical.byContradiction fun none => by
      rw [← (full trivial).2, List.countP_eq_length_filter] at few
      exact Nat.not_le.2 few ((full trivial).1.length_le_of_subset fun g picked =>
        List.mem_filter.2 ⟨among g picked, decide_eq_true fun gives => none ⟨g, picked, gives⟩⟩)
    exact Rat.le_trans (low g picked) (by simp [cost, plain, gives])
  next => exact Rat.le_trans (low h mem) (by simp only [cost, plain]; split <;> decide)

def Context.checkGuarantee (α : Rat) (guarantee : Guarantee) : Checked (demand.Met H s α) := do
  let ⟨nonneg⟩ ← require (0 ≤ α) "alpha is negative"
  if worst : demand.kind = .worstErm then
    let .everyChoice := guarantee | invalid unsuited
    let ⟨keeps⟩ ← c.replay demand c.everyChoice demand.n α
    return ⟨nonneg, (if_pos worst).mpr fun _ has sample case =>
      Rat.le_trans (sum_le_sum fun _ _ => c.le_everyChoice (worst ▸ has) ..) (keeps sample case)⟩
  else
    let ⟨risk, has⟩ ← match guarantee, s.style with
      | .preferences table, .deterministic => c.preferring demand table
      | .psi unit table, .deterministic => c.weighing demand.kind unit table
      | .lotteries table, .randomized => c.drawerOf demand table
      | _, _ => invalid unsuited
    let ⟨given⟩ ← checkEach (fun pair : Nat × Rat => c.replay demand risk pair.1 pair.2) demand.given
    let ⟨keeps⟩ ← c.replay demand risk demand.n α
    return ⟨nonneg, (if_neg worst).mpr ⟨risk, has, keeps, given⟩⟩

/-- The worst learner of least training loss errs as much as this one. -/
def Context.blame (worst : demand.kind = .worstErm) (table : List Entry) : Attempt (Floor (demand.Met H s)) := do
  let ⟨risk, has⟩ ← c.preferring demand table
  let cases := (← c.samples demand demand.n).val.flatMap (c.cases demand demand.n)
  return ⟨cases.foldl (fun most sample => max most (mistakes risk sample - c.step * c.credit sample)) 0, fun α met =>
    cases.foldlRecOn (motive := (· ≤ α)) _ met.1 fun most low sample inside => by
      obtain ⟨_, _, case⟩ := List.mem_flatMap.1 inside
      rw [Rat.max_def]
      split
      · exact sub_le_iff.2 (c.credit_eq _ ▸ (if_pos worst).mp met.2 risk has sample ((c.isCase_iff _).1 (List.mem_filter.1 case).2))
      · exact low⟩

end Oigsat
