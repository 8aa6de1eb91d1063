import Oigsat.Basic.Least
/-! A hypothesis *arrives* at a decision at the time of its score, and lists its label there. The next to arrive is one
that has yet to start, or the one that has waited longest since it last did. -/
namespace Oigsat

/-- A hypothesis, with a training loss. -/
abbrev Arrival := Nat × Nat

/-- The arrivals at a decision, each with its label. -/
abbrev Offers := List (Arrival × Nat)

/-- A step of the loss takes the time `τ`. In an order, all hypotheses start within one step. -/
structure Clock (ordered : Bool) where
  ψ : Nat → Rat
  τ : Rat
  forward : 0 ≤ τ
  close : ordered → ∀ g h, ψ g ≤ ψ h + τ

variable {ordered : Bool} (clock : Clock ordered)

def Clock.time (a : Arrival) : Rat := clock.ψ a.1 + a.2 * clock.τ

theorem Clock.time_succ (a : Arrival) : clock.time (a.1, a.2 + 1) = clock.time a + clock.τ := by
  simp [Clock.time, Rat.add_mul, Rat.add_assoc]

theorem Clock.time_le {a b : Arrival} (same : a.1 = b.1) (le : a.2 ≤ b.2) : clock.time a ≤ clock.time b := by
  rw [Clock.time, same]
  exact Rat.add_le_add_left.2 (Rat.mul_le_mul_of_nonneg_right (Rat.natCast_le_natCast.2 le) clock.forward)

/-- These labels arrive no later than any other. -/
def Clock.Leads (offers : Offers) (named : List Nat) : Prop :=
  named.Nodup ∧ ∀ z ∈ named, ∃ own ∈ offers, own.2 = z ∧ ∀ other ∈ offers, other.2 ∉ named → clock.time own.1 ≤ clock.time other.1

/-- A list that is full, or has every label on offer. -/
def Clock.Fills (size : Nat) (offers : Offers) (named : List Nat) : Prop :=
  clock.Leads offers named ∧ (size ≤ named.length ∨ ∀ offer ∈ offers, offer.2 ∈ named)

variable {clock} in
theorem Clock.Leads.add {offers first : Offers} {named : List Nat} (leads : clock.Leads offers named)
    (next : ∀ own ∈ first, own ∈ offers ∧ ∀ other ∈ offers, other.2 ∉ named → clock.time own.1 ≤ clock.time other.1) :
    clock.Leads offers (first.map (·.2) ++ named).eraseDups := by
  refine ⟨nodup_eraseDups _, ?_⟩
  simp only [List.mem_eraseDups, List.mem_append, not_or]
  rintro z (new | old)
  · obtain ⟨own, mem, rfl⟩ := List.mem_map.1 new
    exact ⟨own, (next own mem).1, rfl, fun other offered fresh => (next own mem).2 other offered fresh.2⟩
  · obtain ⟨own, mem, gives, early⟩ := leads.2 z old
    exact ⟨own, mem, gives, fun other offered fresh => early other offered fresh.2⟩

theorem Clock.exists_fills (size : Nat) (offers : Offers) : ∃ named, clock.Fills size offers named ∧ named.length ≤ size := by
  induction size with
  | zero => exact ⟨[], ⟨⟨.nil, nofun⟩, .inl (Nat.le_refl _)⟩, Nat.le_refl _⟩
  | succ size ih =>
    obtain ⟨named, ⟨leads, full⟩, short⟩ := ih
    by_cases all : offers.filter (·.2 ∉ named) = []
    · exact ⟨named, ⟨leads, .inr fun offer mem => by simpa using List.filter_eq_nil_iff.1 all offer mem⟩, Nat.le_succ_of_le short⟩
    obtain ⟨own, mem, first⟩ := exists_least (clock.time ·.1) all
    simp only [List.mem_filter, decide_eq_true_eq, and_imp] at mem first
    have full := full.resolve_right fun all => mem.2 (all own mem.1)
    refine ⟨own.2 :: named, ⟨⟨List.nodup_cons.2 ⟨mem.2, leads.1⟩, fun z inside => ?_⟩, .inl (Nat.succ_le_succ full)⟩, Nat.succ_le_succ short⟩
    simpa using (leads.add (first := [own]) (List.forall_mem_singleton.2 ⟨mem.1, first⟩)).2 z (by simpa using inside)

/-- The coming arrival of each hypothesis that still matters. Those that have started are last, in their turn. -/
def Clock.InTurn (coming : List Arrival) : Prop :=
  coming.Pairwise (fun a b => 0 < a.2 → clock.time a ≤ clock.time b) ∧ ∀ a ∈ coming, 0 < a.2 → ∀ b ∈ coming, clock.time a ≤ clock.time b + clock.τ

def upToStarted : List Arrival → List Arrival
  | [] => []
  | a :: rest => a :: if a.2 = 0 then upToStarted rest else []

/-- Those that can be the next to arrive. -/
def nextOf (ordered : Bool) (coming : List Arrival) : List Arrival :=
  if ordered ∧ coming.any (·.2 = 0) then coming.filter (·.2 = 0) else upToStarted coming

variable {clock} {coming : List Arrival}

theorem Clock.InTurn.next (turn : clock.InTurn coming) (some : coming ≠ []) :
    ∃ a ∈ nextOf ordered coming, a ∈ coming ∧ ∀ b ∈ coming, clock.time a ≤ clock.time b := by
  obtain ⟨first, mem, earliest⟩ := exists_least clock.time some
  suffices ∃ a ∈ nextOf ordered coming, a ∈ coming ∧ clock.time a ≤ clock.time first from
    this.imp fun _ ⟨next, inside, early⟩ => ⟨next, inside, fun b other => Rat.le_trans early (earliest b other)⟩
  unfold nextOf
  split
  next waits =>
    by_cases fresh : first.2 = 0
    · exact ⟨first, List.mem_filter.2 ⟨mem, decide_eq_true fresh⟩, mem, Rat.le_refl⟩
    obtain ⟨a, inside, zero⟩ := List.any_eq_true.1 waits.2
    refine ⟨a, List.mem_filter.2 ⟨inside, zero⟩, inside, Rat.le_trans ?_ (clock.time_le (a := (first.1, 1)) rfl (Nat.pos_of_ne_zero fresh))⟩
    simpa [Clock.time, of_decide_eq_true zero, Rat.add_zero] using clock.close waits.1 a.1 first.1
  next ignored =>
    have sorted := turn.1
    clear turn some earliest ignored
    induction sorted with
    | nil => cases mem
    | @cons a rest before _ ih =>
      rcases List.mem_cons.1 mem with rfl | later
      · exact ⟨first, .head _, .head _, Rat.le_refl⟩
      by_cases fresh : a.2 = 0
      · obtain ⟨b, next, inside, early⟩ := ih later
        exact ⟨b, .tail _ (by rwa [if_pos fresh]), .tail _ inside, early⟩
      · exact ⟨a, .head _, .head _, before first later (Nat.pos_of_ne_zero fresh)⟩

theorem Clock.InTurn.after {a : Arrival} (turn : clock.InTurn coming) (mem : a ∈ coming) (first : ∀ b ∈ coming, clock.time a ≤ clock.time b)
    (matters : Arrival → Bool) : clock.InTurn ((coming.erase a ++ [(a.1, a.2 + 1)]).filter matters) := by
  have later (b) (inside : b ∈ coming.erase a ++ [(a.1, a.2 + 1)]) :
      clock.time a ≤ clock.time b ∧ (0 < b.2 → clock.time b ≤ clock.time a + clock.τ) := by
    rcases List.mem_append.1 inside with old | new
    · exact ⟨first b (List.mem_of_mem_erase old), fun started => turn.2 b (List.mem_of_mem_erase old) started a mem⟩
    · rw [List.mem_singleton.1 new]
      exact ⟨clock.time_le rfl (Nat.le_succ _), fun _ => le_of_eq (clock.time_succ a)⟩
  refine ⟨(List.pairwise_append.2 ⟨turn.1.erase a, List.pairwise_singleton .., fun b old => List.forall_mem_singleton.2 ?_⟩).filter _,
    fun b one started d two => ?_⟩
  · exact clock.time_succ a ▸ (later b (List.mem_append_left _ old)).2
  · exact Rat.le_trans ((later b (List.mem_filter.1 one).1).2 started) (Rat.add_le_add_right.2 (later d (List.mem_filter.1 two).1).1)

end Oigsat
