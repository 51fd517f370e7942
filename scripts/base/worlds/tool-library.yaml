types:
  tool: {names: [Drill 7, big ladder, Jigsaw J2, Hedge Trimmer, Old Faithful, Tile Cutter, PW-1800, Multi Tool, Stanley], unnamed: 18, also: [item, piece of equipment]}
  cordless: {of: tool, also: [is battery powered, cordless tool]}
  needs training: {of: tool, also: [requires an induction, restricted tool]}
  member: {names: [Gus Palmer, Nadia Khan, Ollie Webb, Fern Ito, Stanley, Rita Gomez, Abe Cohen], unnamed: 7, also: [patron, subscriber]}
  branch: {names: [Canal Street, The Shed, Unit 5, Northside], also: [depot, outlet]}
  job: {names: [gardening, plumbing, carpentry, tiling, decorating, cleaning], also: [task, kind of work]}
  loan: {unnamed: 55, also: [checkout, rental]}
relations:
  registered at: {from: [tool, member], to: branch, also: [home branch, belongs to]}
  used for: {from: tool, to: job, most: 3, also: [purpose, suited to]}
  donated by: {from: tool, to: member, optional: yes, also: [donor, gift of]}
  vouched for: {from: member, to: member, most: 3, also: [sponsored, is guarantor of]}
  deposit: {from: tool, number: [0, 150], also: [security payment, bond]}
  weight: {from: tool, number: [0.3, 35.0], also: [kilograms, mass]}
  length: {from: tool, number: [15, 500], also: [centimetres, size in cm]}
  joined: {from: member, year: [2010, 2024], also: [member since, year of signing up]}
  closing hour: {from: branch, number: [13, 22], also: [shuts at, open until]}
  borrower: {from: loan, to: member, also: [taken out by, lent to]}
  thing lent: {from: loan, to: tool, also: [loan of, what was borrowed]}
  date out: {from: loan, date: [2024-01-01, 2024-08-31], also: [borrowed on, start date]}
  date back: {from: loan, date: [2024-09-01, 2025-03-31], optional: yes, also: [returned on, end date]}
  number of renewals: {from: loan, number: [0, 6], also: [times extended, extensions]}
