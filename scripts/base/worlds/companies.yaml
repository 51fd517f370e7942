types:
  company: {names: [Norvex, Bluepeak, Halden Foods, 3Delta, quickcart, Orbis Labs, Tamarind, Kessler Steel, Finch Media, Lincoln], unnamed: 25, also: [firm, business]}
  listed company: {of: company, also: [public company, is publicly traded]}
  person: {names: [Ada Okafor, Marc Dubois, Priya Nair, Sven Lund, Rosa Marin, Ken Sato], unnamed: 20, also: [individual, human]}
  city: {names: [Berlin, Toronto, Lagos, Lyon, Austin, Lincoln], also: [town]}
  industry: {names: [software, retail, mining, insurance, biotech], also: [sector, line of business]}
  annual result: {unnamed: 70, also: [yearly report, financial result]}
relations:
  headquartered in: {from: company, to: city, also: [head office, headquarters location]}
  operates in: {from: company, to: industry, most: 2, also: [active in, business sector]}
  founded by: {from: company, to: person, most: 3, also: [founder, started by]}
  chief executive: {from: company, to: person, optional: yes, also: [CEO, led by]}
  subsidiary of: {from: company, to: company, optional: yes, also: [parent company, owned by]}
  supplies: {from: company, to: company, most: 3, also: [sells to, supplier of]}
  number of employees: {from: company, number: [5, 20000], also: [headcount, staff size]}
  inception: {from: company, year: [1900, 2021], also: [founding year, year established]}
  date of birth: {from: person, date: [1945-01-01, 1995-12-31], also: [born on, birthday]}
  reported by: {from: annual result, to: company, also: [filed by, reporting company]}
  fiscal year: {from: annual result, year: [2017, 2023], also: [financial year, reporting year]}
  revenue: {from: annual result, number: [10000, 9000000], also: [turnover, total sales]}
  profit: {from: annual result, number: [1000, 900000], also: [net income, earnings]}
