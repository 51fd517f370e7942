types:
  case: {names: [Reed v Malik, State v Doyle, Orchard case, CV-2041, Re Tolliver, Finch v Apex, CR-77, Lomax v Lomax, Granger], unnamed: 20, also: [lawsuit, legal matter]}
  criminal case: {of: case, also: [is criminal, criminal proceeding]}
  sealed: {of: case, also: [is sealed, sealed case]}
  judge: {names: [Ada Okoro, Paul Renner, Mei Tan, Ivor Blake, Granger, Sofia Lund], unnamed: 3, also: [justice, member of the bench]}
  retired judge: {of: judge, also: [is retired, retired]}
  lawyer: {names: [Nina Cole, Omar Haddad, Tess Wray, Leo Marsh, Ruth Adler, Dev Patel], unnamed: 5, also: [attorney, advocate]}
  court: {names: [Eastgate Court, Old Mint, Harlow Assizes, Circuit 9, Kings Hall], also: [courthouse, tribunal]}
  hearing: {unnamed: 45, also: [sitting, court session]}
relations:
  filed in: {from: case, to: court, also: [lodged at, forum]}
  cites: {from: case, to: case, most: 3, also: [refers to, precedent cited]}
  counsel: {from: case, to: lawyer, most: 3, also: [argued by, legal representative]}
  based at: {from: [judge, lawyer], to: court, also: [works at, home court]}
  date filed: {from: case, date: [2012-01-01, 2020-12-31], also: [opened on, filing date]}
  date closed: {from: case, date: [2021-01-01, 2025-12-31], optional: yes, also: [concluded on, closing date]}
  damages: {from: case, number: [500, 900000], also: [amount awarded, award in dollars]}
  number of witnesses: {from: case, number: [0, 30], also: [witness count, witnesses called]}
  age: {from: [judge, lawyer], number: [27, 80], also: [years of age, age in years]}
  hourly fee: {from: lawyer, number: [90, 900], also: [rate per hour, charges]}
  concerns: {from: hearing, to: case, also: [held in case, matter heard]}
  presiding judge: {from: hearing, to: judge, also: [presided over by, chair]}
  start hour: {from: hearing, number: [8, 17], also: [begins at, starting time]}
  duration: {from: hearing, number: [10, 400], also: [length in minutes, minutes lasted]}
