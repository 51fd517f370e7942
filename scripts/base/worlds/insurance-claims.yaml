types:
  claim: {names: [CL-104, CL-231, CL-377, CL-412, CL-590, CL-608, burst pipe claim], unnamed: 24, also: [insurance claim, case]}
  disputed claim: {of: claim, also: [is disputed, contested]}
  policy: {names: [HomeSafe 12, Motor Plus, P-8841, travel lite, Shop Policy 3, P-2207], unnamed: 8, also: [insurance policy, plan]}
  auto-renewing policy: {of: policy, also: [renews automatically, rolling policy]}
  customer: {names: [Olga Petrenko, Tom Haskell, Amina Diallo, Raj Mehta, Jo Lind, Carla Reyes], unnamed: 5, also: [client, insured party]}
  adjuster: {names: [Frank Osei, Bea Novak, Jo Lind, Ian Crewe, Mei Tan], unnamed: 3, also: [claims handler, assessor]}
  peril: {names: [fire, flood, theft, hail, collision], also: [risk, hazard]}
  town: {names: [Leeds, Derby, Exeter, Hull], also: [city, locality]}
relations:
  made under: {from: claim, to: policy, also: [claimed on, against policy]}
  holder: {from: policy, to: customer, also: [held by, policyholder]}
  covers: {from: policy, to: peril, most: 3, also: [insures against, includes cover for]}
  caused by: {from: claim, to: peril, also: [cause, due to]}
  handled by: {from: claim, to: adjuster, optional: yes, also: [assigned to, case owner]}
  supervises: {from: adjuster, to: adjuster, most: 2, also: [manager of, oversees]}
  in: {from: [customer, adjuster], to: town, also: [based in, location]}
  amount claimed: {from: claim, number: [100, 50000], also: [sum requested, claimed value]}
  amount paid: {from: claim, number: [0, 40000], also: [payout, settlement]}
  premium: {from: policy, number: [80, 2500], also: [annual price, cost]}
  age: {from: customer, number: [19, 88], also: [years old, age in years]}
  filed on: {from: claim, date: [2021-01-01, 2023-06-30], also: [date reported, opened]}
  closed on: {from: claim, optional: yes, date: [2023-07-01, 2024-12-31], also: [closing date, date resolved]}
  number of witnesses: {from: claim, number: [0, 6], also: [witness count, witnesses]}
