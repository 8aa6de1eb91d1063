import Oigsat.Learner.Weights
import Oigsat.Risk.Sweep
/-! The decisions of an order or a `ψ`, as arrivals; and that some case pays its need whichever ranking is followed. -/
namespace Oigsat
variable {H : Class} {s : Setting} (c : Context H s) {kind : Kind} {risk : Risk} {q : Nat}

/-- To an order that names one label, only the least loss can win. -/
def Context.contenders (kind : Kind) (d : Decision) : List Nat :=
  if kind.mustFit ∧ s.listSize = 1 then cheapest (c.speaking d.x) (c.loss d.seen) else c.speaking d.x

/-- Losses count from the least. -/
def Context.offers (kind : Kind) (d : Decision) : Offers :=
  let losses := (c.contenders kind d).map fun h => (h, c.loss d.seen h)
  let low := least losses (·.2)
  losses.map fun own => ((own.1, own.2 - low), c.label own.1 d.x)

/-- Under one key, and at one size, the learner scores by a clock. -/
theorem Kind.Has.clock (has : kind.Has H s risk) (scores : kind.scores) (m x : Nat) :
    ∃ clock : Clock kind.mustFit, ∀ d : Decision, d.seen.length = m → (kind.seesX → d.x = x) →
      risk d = scoring H s (byScore fun h => clock.time (h, c.loss d.seen h)) d.x := by
  cases mustFit : kind.mustFit
  · obtain ⟨ψ, follows⟩ := has.weighs c scores mustFit x
    exact ⟨⟨(ψ · * (max m 1 : Nat)), 1, by decide, nofun⟩, fun d size key => by
      simp only [follows d key, size, Clock.time, Rat.mul_one, Rat.add_comm]⟩
  · obtain ⟨rank, R, small, follows⟩ := has.ranks c scores mustFit x
    refine ⟨⟨fun h => (min (rank h) R : Nat), R, Rat.natCast_nonneg, fun _ g h => by exact_mod_cast (by omega)⟩, fun d _ key => ?_⟩
    refine (follows d key).trans (congrFun (scoring_congr fun g one h two => ?_) _)
    simp only [byScore, Clock.time, Nat.min_eq_left (Nat.le_of_lt (small g one)), Nat.min_eq_left (Nat.le_of_lt (small h two)),
      Rat.natCast_add, Rat.natCast_mul, Rat.add_comm]

/-- The learner does no better than any list that has the labels that arrive first. -/
theorem Context.le_of_fills (suits : kind.Suits s) {clock : Clock kind.mustFit} {d : Decision} {named part : List Nat} {y : Nat}
    (fills : clock.Fills s.listSize (c.offers kind d) named) (covers : ∀ z ∈ named, z ∈ part) (known : y ∈ labels H s) :
    c.step * least part (c.price · y) ≤ Oigsat.scoring H s (byScore fun h => clock.time (h, c.loss d.seen h)) d.x y := by
  obtain ⟨⟨nodup, leads⟩, full⟩ := fills
  simp only [Context.offers, List.map_map, Function.comp_def, List.forall_mem_map, c.label_eq] at leads full
  have leads (z) (mem : z ∈ named) : ∃ g ∈ c.contenders kind d, H.label g d.x = z ∧
      ∀ h ∈ c.contenders kind d, H.label h d.x ∉ named → clock.time (g, c.loss d.seen g) ≤ clock.time (h, c.loss d.seen h) := by
    obtain ⟨_, offered, gives, early⟩ := leads z mem
    obtain ⟨g, contends, rfl⟩ := List.mem_map.1 offered
    have shift {h} (mem : h ∈ c.contenders kind d) := congrArg (fun loss => clock.time (h, loss))
      (Nat.sub_add_cancel (least_le (f := (·.2)) (List.mem_map_of_mem (f := fun h => (h, c.loss d.seen h)) mem)))
    refine ⟨g, contends, gives, fun h other fresh => ?_⟩
    rw [← shift contends, ← shift other]
    simpa only [Clock.time, Rat.natCast_add, Rat.add_mul, ← Rat.add_assoc, Rat.add_le_add_right] using early h other fresh
  by_cases single : s.listSize = 1
  · have among {h} (mem : h ∈ c.contenders kind d) : h ∈ c.speaking d.x := by
      unfold Context.contenders at mem
      split at mem
      · exact (mem_cheapest.1 mem).1
      · exact mem
    obtain ⟨first, contends, earliest⟩ : ∃ g ∈ c.contenders kind d, ∀ h ∈ c.speaking d.x,
        clock.time (g, c.loss d.seen g) ≤ clock.time (h, c.loss d.seen h) := by
      unfold Context.contenders
      split
      case isFalse => exact exists_least _ (c.speaking_ne_nil _)
      next ordered =>
        obtain ⟨g, mem, first⟩ := exists_least (fun h => clock.time (h, c.loss d.seen h))
          (cheapest_ne_nil (f := c.loss d.seen) (c.speaking_ne_nil d.x))
        refine ⟨g, mem, fun h other => ?_⟩
        by_cases tied : c.loss d.seen h ≤ c.loss d.seen g
        · exact first h (mem_cheapest.2 ⟨other, fun f inside => Nat.le_trans tied ((mem_cheapest.1 mem).2 f inside)⟩)
        refine Rat.le_trans ?_ (clock.time_le (a := (h, c.loss d.seen g + 1)) rfl (Nat.lt_of_not_le tied))
        rw [clock.time_succ (h, _), Clock.time, Clock.time, Rat.add_assoc, Rat.add_comm _ clock.τ, ← Rat.add_assoc]
        exact Rat.add_le_add_right.2 (clock.close ordered.1 g h)
    obtain ⟨g, mem, listed, early⟩ : ∃ g ∈ c.contenders kind d,
        H.label g d.x ∈ named ∧ clock.time (g, c.loss d.seen g) ≤ clock.time (first, c.loss d.seen first) := by
      by_cases listed : H.label first d.x ∈ named
      · exact ⟨first, contends, listed, Rat.le_refl⟩
      obtain ⟨z, inside⟩ := List.exists_mem_of_length_pos (Nat.lt_of_lt_of_le c.sane.listSize (full.resolve_right fun all => listed (all _ contends)))
      obtain ⟨g, mem, rfl, early⟩ := leads z inside
      exact ⟨g, mem, inside, early first contends listed⟩
    refine Rat.le_trans ?_ (c.le_scoring single (among mem) (fun h other => Rat.le_trans early (earliest h other)) known)
    rw [c.priced, c.steps_le, Rat.natCast_le_natCast]
    exact least_le (f := (c.price · y)) (covers _ listed)
  have plain : s.loss = none := Option.not_isSome_iff_eq_none.1 fun loss => single (suits loss).1
  simp only [Context.contenders, single, and_false, if_false] at leads full
  rw [c.plain plain, Rat.one_mul]
  rcases scoring_cases (H := H) plain (fun h => clock.time (h, c.loss d.seen h)) d.x y with wrong | ⟨right, h, row, rfl, makes⟩
  · refine wrong ▸ Rat.natCast_le_natCast (b := 1).2 ?_
    cases part with
    | nil => exact Nat.zero_le _
    | cons z _ => exact Nat.le_trans (least_le (.head _)) (by rw [c.price_eq plain]; split <;> omega)
  refine right ▸ Rat.natCast_le_natCast (b := 0).2 (Nat.le_trans (least_le (covers (H.label h d.x) ?_)) (by simp [c.price_eq plain]))
  have speaks := (c.mem_speaking row known).2 ⟨row, known⟩
  refine Classical.byContradiction fun fresh => Nat.not_le.2 makes (Nat.le_trans (full.resolve_right fun all => fresh (all h speaks)) ?_)
  rw [List.countP_eq_length_filter]
  refine nodup.length_le_of_subset fun z mem => ?_
  obtain ⟨g, contends, rfl, early⟩ := leads z mem
  obtain ⟨own, defined⟩ := (c.mem_speaking row known).1 contends
  exact List.mem_filter.2 ⟨defined, decide_eq_true ⟨fun same => fresh (same ▸ mem),
    List.any_eq_true.2 ⟨g, own, decide_eq_true ⟨rfl, decide_eq_true (early h speaks fresh)⟩⟩⟩⟩

/-- A slot, with its weight in one of the cases. -/
structure Stake (q : Nat) extends Slot where
  case : Fin q
  weight : Nat

/-- What a learner pays in case `i`, in steps. -/
def Context.staked (risk : Risk) (stakes : List (Stake q)) (i : Fin q) : Rat :=
  ∑ stake ∈ stakes, if stake.case = i then stake.weight * (stake.risk risk / c.step) else 0

/-- Slots with the same offers. Each full list has its costs, of which the least are the `floor`. -/
structure Fork (q : Nat) where
  stakes : List (Stake q)
  offers : Offers
  lists : List (List Nat × Loads q)
  floor : Loads q

def Context.fork (kind : Kind) (stakes : List (Stake q)) : Fork q :=
  let offers := stakes.head?.elim [] (c.offers kind ·.toDecision)
  let offered := distinct (offers.map (·.2))
  let lists := (combinations (min s.listSize offered.length) offered).map fun part =>
    (part, .ofFn fun i => ∑ stake ∈ stakes, if stake.case = i then stake.weight * least part (c.price · stake.y) else 0)
  { stakes, offers, lists, floor := .ofFn fun i => least lists (·.2[i.val]) }

def Fork.excess (fork : Fork q) (named : List Nat) : Loads q :=
  (fork.lists.find? fun own => ∀ z ∈ named, z ∈ own.1).elim (.replicate q 0) fun own => .ofFn fun i => own.2[i.val] - fork.floor[i.val]

/-- The learner pays the floor, and the excess of each list that it may name. -/
def Context.Owes (risk : Risk) {ordered : Bool} (clock : Clock ordered) (fork : Fork q) : Prop :=
  ∀ named, clock.Fills s.listSize fork.offers named → ∀ i : Fin q,
    ((fork.excess named)[i.val] : Nat) ≤ c.staked risk fork.stakes i - (fork.floor[i.val] : Nat)

theorem Context.owes (suits : kind.Suits s) {clock : Clock kind.mustFit} {stakes : List (Stake q)}
    (alike : ∀ one ∈ stakes, ∀ two ∈ stakes, c.offers kind one.toDecision = c.offers kind two.toDecision)
    (follows : ∀ stake ∈ stakes, stake.y ∈ labels H s ∧
      risk stake.toDecision = Oigsat.scoring H s (byScore fun h => clock.time (h, c.loss stake.seen h)) stake.x) :
    c.Owes risk clock (c.fork kind stakes) := by
  have pays {named} (fills : clock.Fills s.listSize (c.fork kind stakes).offers named) (i : Fin q) :
      ∀ own ∈ (c.fork kind stakes).lists, (∀ z ∈ named, z ∈ own.1) → (own.2[i.val] : Nat) ≤ c.staked risk stakes i := by
    refine List.forall_mem_map.2 fun part _ covers => ?_
    rw [Vector.getElem_ofFn, cast_sum]
    refine sum_le_sum fun stake mem => ?_
    split
    case isFalse => exact Rat.le_refl
    have same : (c.fork kind stakes).offers = c.offers kind stake.toDecision := by
      simp only [Context.fork, List.head?_eq_some_head (List.ne_nil_of_mem mem)]
      exact alike _ (List.head_mem _) _ mem
    rw [Rat.natCast_mul, Slot.risk, (follows stake mem).2]
    exact Rat.mul_le_mul_of_nonneg_left (le_div_of_mul_le c.positive
      (Rat.mul_comm .. ▸ c.le_of_fills suits (same ▸ fills) covers (follows stake mem).1)) Rat.natCast_nonneg
  have lowest (i : Fin q) {own} (mem : own ∈ (c.fork kind stakes).lists) : (c.fork kind stakes).floor[i.val] ≤ own.2[i.val] :=
    Nat.le_trans (Nat.le_of_eq (Vector.getElem_ofFn ..)) (least_le (f := fun own : List Nat × Loads q => own.2[i.val]) mem)
  intro named fills i
  rw [Fork.excess]
  cases found : (c.fork kind stakes).lists.find? _ with
  | some own =>
    have mem := List.mem_of_find?_eq_some found
    have paid := pays fills i own mem (by simpa using List.find?_some found)
    rw [← Nat.sub_add_cancel (lowest i mem), Rat.natCast_add] at paid
    rw [Option.elim_some, Vector.getElem_ofFn]
    exact (Rat.le_sub_iff ..).2 paid
  | none =>
    obtain ⟨first, fills, short⟩ := clock.exists_fills s.listSize (c.fork kind stakes).offers
    obtain ⟨part, listed, covers⟩ := exists_cover (l := distinct ((c.fork kind stakes).offers.map (·.2)))
      (fun z mem => have ⟨_, offered, gives, _⟩ := fills.1.2 z mem; mem_distinct.2 (List.mem_map.2 ⟨_, offered, gives⟩)) short
    have mem : (part, _) ∈ (c.fork kind stakes).lists := List.mem_map.2 ⟨part, listed, rfl⟩
    rw [Option.elim_none, Vector.getElem_replicate]
    exact (Rat.le_iff_sub_nonneg ..).1 (Rat.le_trans (Rat.natCast_le_natCast.2 (lowest i mem)) (pays fills i _ mem covers))

/-- What the learner pays at a fork beyond its floor. -/
def Context.beyond (risk : Risk) (i : Fin q) (fork : Fork q) : Rat := c.staked risk fork.stakes i - (fork.floor[i.val] : Nat)

variable {ordered : Bool} {need loads : Loads q} {before : List (Loads q)}

variable {c} in
theorem Context.Owes.nonneg {clock : Clock ordered} {fork : Fork q} (owes : c.Owes risk clock fork) (i : Fin q) : 0 ≤ c.beyond risk i fork :=
  have ⟨_, fills, _⟩ := clock.exists_fills s.listSize fork.offers
  Rat.le_trans Rat.natCast_nonneg (owes _ fills i)

/-- The loads that can stay short of the needs, after the forks of one ranking. Those whose lists all cost alike are left out. -/
def sweepOnce (ordered : Bool) (size : Nat) (need : Loads q) {n : Nat} (fork : Fin n → Fork q) (before : List (Loads q)) : Option (List (Loads q)) :=
  let sweep : Sweep (Fin n) q := ⟨ordered, size, need, fun j => (fork j).offers, fun j => (fork j).excess⟩
  let first := sweep.first ((List.finRange n).filter fun j => (fork j).lists.any (·.2 ≠ (fork j).floor))
  sweep.run 1000000 (sweep.thinned (before.map (first, ·)))

theorem Context.sweepOnce_sound {n : Nat} {fork : Fin n → Fork q} {clock : Clock ordered} {after : List (Loads q)} {total : Fin q → Rat}
    (runs : sweepOnce ordered s.listSize need fork before = some after) (owes : ∀ j, c.Owes risk clock (fork j)) (mem : loads ∈ before)
    (pays : ∀ i : Fin q, (loads[i.val] : Nat) + (∑ j ∈ List.finRange n, c.beyond risk i (fork j)) ≤ total i)
        (short : ∀ i : Fin q, total i < (need[i.val] : Nat)) :
    ∃ next ∈ after, ∀ i : Fin q, (next[i.val] : Nat) ≤ total i := by
  let sweep : Sweep (Fin n) q := ⟨ordered, s.listSize, need, fun j => (fork j).offers, fun j => (fork j).excess⟩
  let truth : sweep.Truth := ⟨clock, fun j i => c.beyond risk i (fork j), total, fun j => (owes j).nonneg, owes⟩
  refine Sweep.run_sound (truth := truth) short runs (List.mem_map_of_mem mem) (Sweep.Truth.starts fun i => Rat.le_trans ?_ (pays i))
  exact Rat.add_le_add_left.2 (sum_le_of_subset (nodup_filter _ (List.nodup_finRange n)) List.filter_sublist.subset fun j _ => (owes j).nonneg i)

def sweepAll (ordered : Bool) (size : Nat) (need : Loads q) : List (List (Fork q)) → List (Loads q) → Option (List (Loads q))
  | [], before => some before
  | forks :: others, before =>
    let quick := forks.toArray
    (sweepOnce ordered size need (fun j : Fin forks.length => quick[j.val]'j.2) before).bind (sweepAll ordered size need others)

theorem Context.sweepAll_sound {rankings : List (List (Fork q))}
    (owes : ∀ forks ∈ rankings, ∃ clock : Clock ordered, ∀ fork ∈ forks, c.Owes risk clock fork) (mem : loads ∈ before)
    (short : ∀ i : Fin q, (loads[i.val] : Nat) + (∑ forks ∈ rankings, sumOver forks (c.beyond risk i)) < (need[i.val] : Nat)) :
    sweepAll ordered s.listSize need rankings before ≠ some [] := by
  have room {a b need : Rat} : 0 ≤ b → a + b < need → a < need := by clear owes short; grind only
  induction rankings generalizing before loads with
  | nil => exact fun ends => List.ne_nil_of_mem mem (Option.some.inj ends)
  | cons forks others ih =>
    intro ends
    obtain ⟨after, runs, ends⟩ := Option.bind_eq_some_iff.1 ends
    obtain ⟨⟨clock, owed⟩, later⟩ := List.forall_mem_cons.1 owes
    simp only [sum_cons, ← Rat.add_assoc] at short
    have all : (List.finRange forks.length).map (fun j => forks.toArray[j.val]'j.2) = forks := List.ext_getElem (by simp) (by simp)
    obtain ⟨next, inside, below⟩ := c.sweepOnce_sound (risk := risk) (clock := clock) runs (fun j => owed _ (List.getElem_mem j.2)) mem
      (fun i => Rat.add_le_add_left.2 (le_of_eq ((sum_map _ _).symm.trans (congrArg (sumOver · (c.beyond risk i)) all))))
      fun i => room (sum_nonneg fun rest listed => sum_nonneg fun fork mem => have ⟨_, owes⟩ := later rest listed; (owes fork mem).nonneg i) (short i)
    exact ih later inside (fun i => Rat.not_le.1 fun reached => Rat.not_le.2 (short i) (Rat.le_trans reached (Rat.add_le_add_right.2 (below i)))) ends

end Oigsat
