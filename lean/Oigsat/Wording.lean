import Oigsat.Check
import Oigsat.Read.Certificate
/-! The sentence for a claim. It is made from the value that `check_sound` speaks of. -/
namespace Oigsat
variable (H : Class)

def spelled (names : List String) (numbers : List Nat) : String :=
  "[" ++ ", ".intercalate (numbers.map fun i => quoted (names.getD i "")) ++ "]"

def Setting.words (s : Setting) (withStyle := true) : String :=
  let style := match s.style with | .deterministic => "integer" | .randomized => "fractional" | .ordered => "acyclic"
  ", ".intercalate <| [if s.agnostic then "agnostic" else "realizable"] ++ (if withStyle then [style] else [])
    ++ (if s.listSize = 1 then [] else [s!"lists of {s.listSize}"])
    ++ s.undefined.toList.map (fun mark => s!"{quoted (H.labels.getD mark "")} undefined")
    ++ s.loss.toList.map (fun table => match Read.distances.find? (Read.byDistance H ·.2 = some table) with
      | some (name, _) => s!"loss {quoted name}"
      | none => s!"loss {table} with a row for each prediction")
    ++ (if s.loss.isSome || s.undefined.isSome then [s!"labels {spelled H.labels (labels H s)}"] else [])

def complexity (s : Setting) (distinct : Bool) : String :=
  s!"Hall complexity ({s.words H}, over {if distinct then "distinct points" else "samples with repeats"})"

def Question.words : Question → String
  | .hall s (.one sample) => s!"the least alpha ({s.words H}) on the sample {spelled H.points sample}"
  | .hall s (.all n false distinct) => s!"the {complexity H s distinct} at n = {n}"
  | .hall s (.all n true distinct) => s!"the largest {complexity H s distinct} for n <= {n}"
  | .hall s (.anySize distinct) => s!"the largest {complexity H s distinct} for all n"
  | .wishes s sample wished => s!"the least alpha ({s.words H}) on the sample {spelled H.points sample}" ++ .join (wished.map fun w =>
    s!", where position {w.hidden + 1} {if w.required then "must" else "must not"} point at {spelled H.labels w.truth}")
  | .learner s { kind, repeats, n, given } =>
    let name := ((Kind.names.find? (·.2 = kind)).map (·.1)).getD ""
    let bounds := " and ".intercalate (given.map fun (size, α) => s!"alpha <= {α} on {size} points")
    s!"the alpha of the {if s.style = .randomized then "randomized " else ""}learner kind {name} on {n} " ++
      (if repeats then "points with repeats" else "distinct points") ++ (if s.IsPlain then "" else s!" ({s.words H false})") ++
      if given.isEmpty then "" else s!", given {bounds},"
  | .risk s { contender, m, tasks, prior, above } =>
    let name := ((Contender.names.find? (·.2 = contender)).map (·.1)).getD ""
    let measure := above.elim "risk" (s!"chance of a true error above {·}")
    (if contender matches .kind _ then s!"the least {measure} of the kind" else s!"the {measure} of") ++
      s!" {name} ({s.words H false}) at m = {m}, {if prior.isSome then "on average" else "at worst"} over {tasks.length} listed tasks,"

def Claim.words (claim : Claim) : String :=
  claim.question.words H ++ match claim.relation with
    | .exactly => s!" is exactly {claim.α}"
    | .atMost => s!" is at most {claim.α}"
    | .moreThan => s!" is more than {claim.α}"
    | .atLeast => s!" is at least {claim.α} (a lower bound only)"

def Class.words : String := s!"the class has {(distinct H.rows).length} hypotheses, {H.points.length} points, {H.labels.length} labels"

end Oigsat
