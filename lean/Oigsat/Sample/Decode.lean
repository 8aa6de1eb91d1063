import Std.Data.HashMap
import Oigsat.Sample.Evidence
import Oigsat.Sample.Vertex
import Oigsat.Verdict
/-! Spreading stored orientations over a graph. No proof depends on this file: its results are replayed. -/
namespace Oigsat

def misfit := "the evidence does not fit the graph"

def Digits.shares (digits : Digits) (s : Setting) : Attempt (Array Nat) := do
  ensure (s.style = .randomized || digits.unit = 1) "a deterministic learner cannot divide an edge"
  let some width := (List.range 9).find? (digits.unit < 36 ^ ·) | invalid misfit
  ensure (0 < digits.unit && digits.text.size % width = 0) misfit
  let rec read (i left : Nat) (value : UInt64) (shares : Array Nat) : Attempt (Array Nat) :=
    if inside : i < digits.text.size then
      let byte := digits.text[i]
      if byte - 48 < 10 || byte - 97 < 26 then
        let value := 36 * value + (if byte < 97 then byte - 48 else byte - 87).toUInt64
        if 1 < left then read (i + 1) (left - 1) value shares
        else if value.toNat ≤ digits.unit then read (i + 1) width 0 (shares.push value.toNat)
        else invalid "a share is more than the whole"
      else invalid misfit
    else .ok shares
  read 0 width 0 (.emptyWithCapacity (digits.text.size / width))

/-- The place of each of `count` items in a list that has none twice; `count` if it is not there. -/
def placesIn (items : Array Nat) (count : Nat) : Attempt (Array Nat) := do
  let mut places := Array.replicate count count
  for item in items, place in 0...items.size do
    ensure (places[item]? = some count) "a list has a repeat, or a number that is too large"
    places := places.set! item place
  return places

def ranksIn (order : Array Nat) (count : Nat) : Attempt (Array Nat) := do
  ensure (order.size = count) "an order has the wrong length"
  placesIn order count

/-- The unit, and the share of each vertex at each position. -/
def spread (orientation : Orientation) (s : Setting) (K n : Nat) (vertices : List Vertex) :
    Attempt (Nat × Array (Array Nat)) := do
  let (k, count) := (s.listSize, vertices.length)
  let (unit, given) ← match orientation, s.style with
    | .order order, _ => pure (1, ← ranksIn order count)
    | .heads heads, .deterministic | .heads heads, .randomized => pure (1, heads)
    | .packed digits, .deterministic | .packed digits, .randomized => pure (digits.unit, ← digits.shares s)
    | .shares unit shares, .randomized => pure (unit, shares)
    | _, _ => invalid "that type of learner proves nothing here"
  let mut (table, used) := (#[], 0)
  for position in 0...n do
    let mut shares := Array.replicate count unit
    for edge in (edges K position vertices).filter (k < ·.length) do
      let next (size : Nat) := (given.extract used (used + size)).toList
      let (own, size) : List Nat × Nat := match orientation with
        | .order _ => (edge.map fun v : Vertex => decide (edge.countP (fun w : Vertex => given[w.index]! < given[v.index]!) < k) |>.toNat, 0)
        | .heads _ => (edge.map fun v : Vertex => ((next k).contains v.index).toNat, k)
        | .packed _ => let most := next (edge.length - 1); (most ++ [k * unit - most.sum], edge.length - 1)
        | _ => (next edge.length, edge.length)
      ensure (own.sum = k * unit && own.all (· ≤ unit)) "an edge has the wrong number of heads among its vertices"
      used := used + size
      for v in edge, share in own do
        shares := shares.set! v.index share
    table := table.push shares
  ensure (used = given.size || orientation matches .order _) misfit
  return (unit, table)

/-- Under a loss: the unit, and the share of each label at each position and edge. -/
def guesses (orientation : Orientation) (s : Setting) (K n : Nat) (vertices : List Vertex) :
    Attempt (Nat × Std.HashMap (Nat × Nat) (Array Nat)) := do
  let surely (unit y : Nat) := tabulate K fun z => if y = z then unit else 0
  let (unit, given) ← match orientation, s.style with
    | .predictions labels, _ => pure (1, labels.flatMap (surely 1))
    | .distributions unit shares, .randomized => pure (unit, shares)
    | _, _ => invalid "that type of learner proves nothing here"
  let mut (table, used) := (({} : Std.HashMap (Nat × Nat) (Array Nat)), 0)
  for position in 0...n do
    for edge in edges K position vertices do
      if let v :: others := edge then
        let own := if others.isEmpty then surely unit (v.labels.getD position 0) else given.extract used (used + K)
        table := table.insert (position, (v.seen position (K ^ position)).code) own
        used := if others.isEmpty then used else used + K
  ensure (used = given.size) misfit
  return (unit, table)

end Oigsat
