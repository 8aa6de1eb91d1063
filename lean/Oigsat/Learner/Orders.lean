import Oigsat.Learner.Cases
/-! The witnesses against one order: `core` and `hollow`. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) (demand : Demand) {risk : Risk}

/-- In a base above the number of terms, the highest exponent decides which terms it is better to raise. -/
theorem raised_lt {l : List Nat} {e : Nat → Nat} {p q : Nat → Prop} [DecidablePred p] [DecidablePred q] {h R : Nat} (mem : h ∈ l) (own : q h)
    (lower : ∀ g ∈ l, p g → e g < e h) (some : 0 < R) :
    (∑ g ∈ l, (l.length + 2) ^ (e g + if p g then R else 0)) < ∑ g ∈ l, (l.length + 2) ^ (e g + if q g then R else 0) := by
  generalize base : l.length + 2 = M
  obtain ⟨T, raise⟩ : ∃ T, M ^ R = T + 2 := ⟨M ^ R - 2, by have := Nat.le_self_pow (Nat.ne_of_gt some) M; omega⟩
  have parts (p : Nat → Prop) [DecidablePred p] : (∑ g ∈ l, M ^ (e g + if p g then R else 0)) =
      (∑ g ∈ l, M ^ e g) + (T + 1) * ∑ g ∈ l, if p g then M ^ e g else 0 := by
    rw [mul_sum, ← sum_add]
    exact sum_congr fun g _ => by split <;> simp only [Nat.pow_add, raise] <;> grind
  rw [parts p, parts q]
  refine Nat.add_lt_add_left (Nat.mul_lt_mul_of_pos_left (Nat.lt_of_lt_of_le ?_ (le_sum mem _)) (Nat.succ_pos _)) _
  rw [if_pos own]
  refine Nat.lt_of_mul_lt_mul_left (a := M) (Nat.lt_of_le_of_lt (m := l.length * M ^ e h) ?_
    (Nat.mul_lt_mul_of_pos_right (by omega) (Nat.pow_pos (by omega))))
  rw [mul_sum, ← sum_const]
  refine sum_le_sum fun g inside => ?_
  split
  · exact Nat.pow_succ' ▸ Nat.pow_le_pow_right (by omega) (lower g inside ‹_›)
  · exact Nat.zero_le _

include c in
/-- The learner follows one order of the labelled samples. For `global`, each hypothesis adds to the merit of a sample
a power that grows with its agreements, and then with its place in the order. -/
theorem exists_merit {kind : Kind} (has : kind.Has H s risk) (ranked : kind = .global ∨ kind = .acyclic) (plain : s.loss = none) :
    ∃ merit : Labelled → Rat, ∀ (d : Decision) y, d.position ≤ d.seen.length →
      risk d y = 1 ∨ risk d y = 0 ∧ MakesList H s y fun z => merit (d.sample y) ≤ merit (d.sample z) := by
  rcases ranked with rfl | rfl
  case inr =>
    obtain ⟨rank, follows⟩ := has
    refine ⟨fun sample => -(rank sample : Rat), fun d y _ => ?_⟩
    rw [follows]
    split
    · exact .inr ⟨rfl, by simpa only [Rat.neg_le_neg_iff, Rat.natCast_le_natCast]⟩
    · exact .inl rfl
  obtain ⟨rank, R, small, follows⟩ := has.ranks c rfl rfl 0
  let agreements (sample : Labelled) (h : Nat) := sample.countP fun p => H.label h p.1 = p.2
  let power (sample : Labelled) (h : Nat) := agreements sample h * R + (R - 1 - rank h)
  have total (seen : Labelled) (h : Nat) : c.loss seen h + agreements seen h = seen.length := by
    simp only [Context.loss, agreements, countP_eq_sum, ← sum_add, c.price_eq plain, c.label_eq]
    rw [sum_congr (g := fun _ => 1) fun p _ => by by_cases H.label h p.1 = p.2 <;> simp [*], sum_const, Nat.mul_one]
  refine ⟨fun sample => (∑ h ∈ H.all, (H.all.length + 2) ^ power sample h : Nat), fun d y inside => ?_⟩
  have completed (z h : Nat) : power (d.sample z) h = power d.seen h + if H.label h d.x = z then R else 0 := by
    simp only [power, agreements, Decision.sample, (List.perm_insertIdx _ _ inside).countP_eq, List.countP_cons, Nat.add_mul, decide_eq_true_eq]
    split <;> omega
  rw [follows d nofun]
  refine (scoring_cases plain ..).imp_right (And.imp_right fun ⟨h, row, gives, makes⟩ => makes.mono fun z _ _ well => ?_)
  refine Classical.byContradiction fun none => Nat.not_le.2 ?_ (Rat.natCast_le_natCast.1 (of_decide_eq_true well))
  simp only [completed]
  refine raised_lt (p := (H.label · d.x = z)) (q := (H.label · d.x = y)) row gives (fun g mem says => ?_) (Nat.zero_lt_of_lt (small h row))
  have later := mt (lexical_le (a := c.loss d.seen g) (b := c.loss d.seen h) (small g mem) (small h row)).2 fun lower =>
    none (List.any_eq_true.2 ⟨g, mem, decide_eq_true ⟨says, decide_eq_true (Rat.natCast_le_natCast.2 lower)⟩⟩)
  have := small g mem; have := total d.seen g; have := total d.seen h
  exact Nat.lt_of_not_le (mt (lexical_le (by omega) (by omega)).1 (by omega))

/-- The case that comes last loses each edge on which the others fill the list. -/
def Context.byCore (ranked : demand.kind = .global ∨ demand.kind = .acyclic) (plain : s.loss = none) (cases : List (Case H s demand))
    (some : cases ≠ []) : Floor (demand.Reached H s) :=
  let table := buckets (·.toDecision) (cases.flatMap fun case => (List.range demand.n).map (slotOf case.1))
  let margin (case : Case H s demand) : Rat := ((List.range demand.n).countP fun i =>
    let edge := table.lookup (slotOf case i).toDecision
    ¬ MakesList H s (slotOf case i).y fun z => edge.any (·.y = z)) - c.step * c.credit case
  ⟨(cases.map margin).min?.getD 0, fun α ⟨risk, has, keeps⟩ => by
    obtain ⟨merit, follows⟩ := exists_merit c has ranked plain
    obtain ⟨last, mem, latest⟩ := exists_least (fun case : Case H s demand => merit case) some
    refine Rat.le_trans ((min?_spec _ (by simpa)).2 _ (List.mem_map_of_mem mem)) (sub_le_iff.2 ?_)
    refine Rat.le_trans ?_ (c.credit_eq _ ▸ keeps _ last.2)
    rw [cast_countP, last.2.mistakes_eq]
    refine sum_le_sum fun i inside => ?_
    have inside : i < last.1.length := last.2.1.symm ▸ List.mem_range.1 inside
    rcases follows (slotOf last i).toDecision (slotOf last i).y (by simp only [slotOf, List.length_eraseIdx, inside, if_true]; omega) with wrong | ⟨right, makes⟩
    · rw [Slot.risk, wrong]; split <;> decide
    refine le_of_eq ((if_neg (mt of_decide_eq_true (not_not_intro (makes.mono fun z _ _ shared => ?_)))).trans right.symm)
    simp only [table, lookup_buckets, List.any_eq_true, List.mem_filter, List.mem_flatMap, List.mem_map, decide_eq_true_eq] at shared
    obtain ⟨_, ⟨⟨other, listed, j, within, rfl⟩, same⟩, rfl⟩ := shared
    rw [sample_slotOf inside, ← same, sample_slotOf (other.2.1.symm ▸ List.mem_range.1 within)]
    exact decide_eq_true (latest other listed)⟩

theorem Context.loss_eq_zero (plain : s.loss = none) {seen : Labelled} {h : Nat} : c.loss seen h = 0 ↔ ∀ p ∈ seen, H.label h p.1 = p.2 := by
  simp only [Context.loss, c.price_eq plain, c.label_eq]
  refine ⟨fun zero p mem => ?_, fun fits => sum_eq_zero fun p mem => if_pos (fits p mem)⟩
  simpa using Nat.le_trans (le_sum mem _) (Nat.le_of_eq zero)

/-- Take the `n - 1` labels whose first hypothesis comes last, and one more that this hypothesis gets wrong. With any of
those `n` hidden, the learner picks a hypothesis that comes no later, and so does not fit them all. -/
def Context.byHollow (global : demand.kind = .global) (plain : s.IsPlain) (pairs : Labelled) : Attempt (Floor (demand.Reached H s)) := do
  let fit (seen : Labelled) : List Nat := c.all.filter (c.loss seen · = 0)
  let ⟨positive, fewer, _⟩ := (← require (0 < demand.n ∧ demand.n < pairs.length ∧ (pairs.map (·.1)).Nodup) "the points are wrong").down
  limit (Nat.fold demand.n (fun i _ ways => ways * (pairs.length - i) / (i + 1)) 1 * demand.n * c.size ≤ 100000000) "the labelling is too large"
  let ⟨hollow⟩ ← require (fit pairs = []) "a hypothesis fits the hollow labelling"
  let ⟨cases⟩ ← require (∀ part ∈ combinations demand.n pairs, c.isCase demand demand.n part) "no hypothesis fits n of the hollow labels"
  let ⟨fitted⟩ ← checkEach (fun part => require (fit part ≠ []) "no hypothesis fits n of the hollow labels") (combinations (demand.n - 1) pairs)
  return ⟨demand.n, fun α ⟨risk, has, keeps⟩ => by
    obtain ⟨realizable, single, unmarked, plain⟩ := plain
    have mem_fit {seen h} : h ∈ fit seen ↔ h ∈ H.all ∧ ∀ p ∈ seen, H.label h p.1 = p.2 := by
      simp only [fit, List.mem_filter, decide_eq_true_eq, c.loss_eq_zero plain, c.all_eq]
    clear_value fit
    obtain ⟨rank, R, small, follows⟩ := (global ▸ has).ranks c rfl rfl 0
    let place (h : Nat) := rank h * H.rows.length + h
    have place_le {g h} (one : g ∈ H.all) (two : h ∈ H.all) : place g ≤ place h ↔ _ := lexical_le (List.mem_range.1 one) (List.mem_range.1 two)
    clear_value place
    obtain ⟨_, any, _⟩ := exists_combination (l := pairs) (n := demand.n - 1) (items := []) nofun (Nat.zero_le _) (by omega)
    obtain ⟨most, listed, latest⟩ := exists_greatest (fun part => least (fit part) place) (List.ne_nil_of_mem any)
    obtain ⟨first, fits, placed⟩ := least_mem (fitted most listed) place
    obtain ⟨p, extra, missed⟩ : ∃ p ∈ pairs, H.label first p.1 ≠ p.2 := Classical.byContradiction fun none =>
      List.ne_nil_of_mem (mem_fit.2 ⟨(mem_fit.1 fits).1, fun p mem => Classical.byContradiction fun other => none ⟨p, mem, other⟩⟩) hollow
    obtain ⟨sub, length⟩ := mem_combinations.1 listed
    obtain ⟨sample, chosen, covers⟩ := exists_combination (n := demand.n) (items := p :: most)
      (List.forall_mem_cons.2 ⟨extra, fun _ mem => sub.subset mem⟩) (by simp; omega) (Nat.le_of_lt fewer)
    have late {h} (mem : h ∈ fit sample) : place first < place h := by
      obtain ⟨row, agrees⟩ := mem_fit.1 mem
      have after : place first ≤ place h := placed ▸ least_le (mem_fit.2 ⟨row, fun q mem => agrees q (covers q (.tail _ mem))⟩)
      have other : h ≠ first := fun same => missed (same ▸ agrees p (covers p (.head _)))
      rw [← Nat.not_le, place_le row (mem_fit.1 fits).1]
      rw [place_le (mem_fit.1 fits).1 row] at after
      omega
    have case := (c.isCase_iff _).1 (cases sample chosen)
    refine Rat.le_trans (le_of_eq ?_) (Rat.le_trans (keeps sample case) (by simp [forgiven, realizable, Rat.add_zero]))
    rw [case.mistakes_eq, sum_congr (g := fun _ => 1), sum_const_rat, List.length_range, Rat.mul_one]
    intro i inside
    have inside : i < sample.length := case.1.symm ▸ List.mem_range.1 inside
    have seen : sample.eraseIdx i ∈ combinations (demand.n - 1) pairs := mem_combinations.2
      ⟨(List.eraseIdx_sublist ..).trans (mem_combinations.1 chosen).1, by rw [List.length_eraseIdx, if_pos inside, case.1]⟩
    have late {h} (mem : h ∈ fit (sample.eraseIdx i)) (gives : H.label h (slotOf sample i).x = (slotOf sample i).y) : place first < place h := by
      refine late (mem_fit.2 ⟨(mem_fit.1 mem).1, fun q among => ?_⟩)
      rw [← sample_slotOf inside] at among
      exact ((List.mem_insertIdx (by simp only [slotOf, List.length_eraseIdx, inside, if_true]; omega)).1 among).elim (fun eq => eq ▸ gives) ((mem_fit.1 mem).2 q)
    obtain ⟨g, contends, earliest⟩ := least_mem (fitted _ seen) place
    have early : place g ≤ place first := earliest ▸ placed ▸ latest _ seen
    have ⟨own, agrees⟩ := mem_fit.1 contends
    rw [Slot.risk, follows _ nofun]
    refine Classical.byContradiction fun right => ?_
    obtain ⟨h, row, gives, beats⟩ := scoring_right plain single right
    have beats := Rat.natCast_lt_natCast.1 (beats g own (mem_labels.2 ⟨c.sane.label_lt .., unmarked ▸ nofun⟩)
      fun gives => Nat.not_le.2 (late contends gives) early)
    rw [← Nat.not_le, lexical_le (small g own) (small h row), show c.loss (slotOf sample i).seen g = 0 from (c.loss_eq_zero plain).2 agrees] at beats
    have := late (mem_fit.2 ⟨row, (c.loss_eq_zero plain).1 (show c.loss (slotOf sample i).seen h = 0 by omega)⟩) gives
    have := (place_le row own).2 (by omega)
    omega⟩

end Oigsat
