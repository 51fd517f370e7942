types:
  member: {names: [Alma Reyes, Tom Birch, Farid Haddad, June Okoro, Clive Preston, Sofia Lund, Wen Tao, Ida Marr], unnamed: 20, also: [MP, legislator]}
  minister: {of: member, also: [cabinet member, is in government]}
  party: {names: [Greens, Labour, Liberals, Farmers Union, Forward 21], also: [political party, faction]}
  constituency: {names: [Preston, Westmere, Harbour East, Upper Vale, district 9, Stonebridge], unnamed: 8, also: [seat, electoral district]}
  committee: {names: [Finance, Defence, Health, Transport, Ethics], also: [panel, select committee]}
  bill: {names: [Clean Rivers Bill, HB 204, Rent Cap Bill, School Meals Bill, Data Rights Bill, budget 2022], unnamed: 14, also: [draft law, legislative proposal]}
  election result: {unnamed: 45, also: [candidacy, poll result]}
relations:
  belongs to: {from: member, to: party, optional: yes, also: [affiliation, party membership]}
  represents: {from: member, to: constituency, also: [sits for, elected for]}
  serves on: {from: member, to: committee, most: 3, also: [committee membership, sits on]}
  sponsor: {from: bill, to: member, also: [introduced by, proposed by]}
  voted for: {from: member, to: bill, most: 5, also: [supported, backed]}
  amends: {from: bill, to: bill, optional: yes, also: [modifies, amendment to]}
  born: {from: member, year: [1945, 1998], also: [year of birth, birth year]}
  population: {from: constituency, number: [30000, 140000], also: [number of residents, inhabitants]}
  tabled on: {from: bill, date: [2022-01-01, 2022-12-31], also: [date introduced, first reading]}
  status: {from: bill, text: [passed, rejected, pending, withdrawn], also: [outcome, state]}
  candidate: {from: election result, to: member, also: [person standing, result of]}
  election year: {from: election result, year: [2006, 2022], also: [held in, year]}
  number of votes: {from: election result, number: [4000, 60000], also: [votes received, ballots won]}
