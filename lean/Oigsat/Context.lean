import Oigsat.Theory.Density
import Oigsat.Verdict
/-! A class and a setting that make sense, in a form that is quick to consult. -/
namespace Oigsat

structure Context (H : Class) (s : Setting) where
  sane : Sane H s
  rows : Array (Array Nat)
  copied : rows = H.rows.toArray.map List.toArray
  /-- Each cost is a whole number of steps, its *price*. -/
  step : Rat
  price : Nat → Nat → Nat
  positive : 0 < step
  priced : ∀ p y, cost s p y = step * price p y
  plain : s.loss = none → step = 1

variable {H : Class} {s : Setting}

@[inline] def Context.label (c : Context H s) (h x : Nat) : Nat :=
  if inside : h < c.rows.size then c.rows[h].getD x 0 else 0

@[simp] theorem Context.size_rows (c : Context H s) : c.rows.size = H.rows.length := by simp [c.copied]

@[simp] theorem Context.label_eq (c : Context H s) : c.label = H.label := by
  funext h x
  by_cases inside : h < H.rows.length <;> simp [Context.label, Class.label, c.copied, inside]

def Context.of (H : Class) (s : Setting) : Attempt (Context H s) := do
  let K := H.labels.length
  let table := s.loss.getD []
  let step := mkRat (max 1 (table.flatten.foldl (·.gcd ·.num.natAbs) 0) : Nat) (table.flatten.foldl (·.lcm ·.den) 1)
  let prices : List (List Nat) := table.map (·.map fun loss : Rat => (loss / step).floor.toNat)
  let ⟨rows, known⟩ := (← require (H.rows ≠ [] ∧ H.rows.all (·.all (· < K))) "the class has no rows, or an unknown label").down
  let ⟨someLabel⟩ ← require (labels H s ≠ []) "the class has no label but the undefined mark"
  let ⟨listSize⟩ ← require (0 < s.listSize) "list_size is not a positive whole number"
  let ⟨loss⟩ ← require (s.loss.isSome → s.style ≠ .ordered ∧ s.undefined = none) "a loss goes with no mark or order"
  let ⟨self⟩ ← require (∀ y ∈ labels H s, cost s y y = 0) "a right prediction has a loss"
  let ⟨whole⟩ ← require (0 < step ∧ table = prices.map (·.map fun price : Nat => step * price)) "a loss is negative"
  let quick := prices.toArray.map List.toArray
  let price (p y : Nat) : Nat := if s.loss.isSome then (quick.getD p #[]).getD y 0 else if p = y then 0 else 1
  have plain (none : s.loss = none) : step = 1 := by simp only [step, table, none]; rfl
  have priced (p y : Nat) : cost s p y = step * price p y := by
    cases loss : s.loss with
    | none => simp only [cost, price, loss, plain loss]; split <;> simp
    | some given =>
      have : given = prices.map (·.map fun price : Nat => step * price) := by rw [← whole.2]; simp [table, loss]
      simp only [cost, price, loss, quick, Option.isSome_some, if_true]
      generalize prices = prices at this
      subst this
      cases row : prices[p]? with
      | none => simp [row]
      | some entries => cases entry : entries[y]? <;> simp [row, entry]
  have known (row) (mem : row ∈ H.rows) (x : Nat) : row.getD x 0 < K := by
    obtain ⟨y, hy⟩ := List.exists_mem_of_ne_nil _ someLabel
    by_cases inside : x < row.length
    · exact of_decide_eq_true (List.all_eq_true.1 (List.all_eq_true.1 known row mem) _ (getD_mem inside 0))
    · simpa [inside] using Nat.zero_lt_of_lt (mem_labels.1 hy).1
  return { rows := _, copied := rfl, step, price, positive := whole.1, priced, plain,
           sane := ⟨rows, known, someLabel, listSize,
             fun p y => priced p y ▸ Rat.mul_nonneg (Rat.le_of_lt whole.1) Rat.natCast_nonneg, self, loss⟩ }

/-- The numbers that a certificate may state as `α`. -/
abbrev Setting.Allows (s : Setting) (α : Rat) : Prop := 0 ≤ α ∧ (s.style ≠ .randomized → s.loss = none → α.den = 1)

theorem Setting.Allows.splits {α : Rat} (allows : s.Allows α) (plain : s.loss = none) (unordered : s.style ≠ .ordered) :
    s.Splits α :=
  ⟨plain, unordered, allows.1, fun style => allows.2 (by simp [style]) plain⟩

theorem Sparse.mono {S : List Nat} {α β : Rat} (sparse : Sparse H s S α) (le : α ≤ β) : Sparse H s S β :=
  fun U nodup possible => Rat.le_trans (sparse U nodup possible) (sum_le_sum fun _ _ => Rat.add_le_add_right.2 le)

end Oigsat
