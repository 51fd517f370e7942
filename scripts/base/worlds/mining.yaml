types:
  mine: {names: [Black Ridge, Esperanza, Shaft 14, Kalgara Deep, old glory, North Star Mine, Tin Hill, Victoria], unnamed: 6, also: [mining site, working]}
  open-pit mine: {of: mine, also: [is opencast, surface mine]}
  flooded: {of: mine, also: [is flooded, flooded mine]}
  company: {names: [Orex, Andes Metals, Boreal Resources, K2 Minerals, Dunmore plc, Terrafirm], also: [firm, mining company]}
  listed company: {of: company, also: [is publicly traded, on the stock exchange]}
  mineral: {names: [copper, gold, zinc, coal, lithium, nickel, silver], also: [commodity, ore]}
  territory: {names: [Chile, Zambia, Yukon, Victoria, Lapland], also: [region, jurisdiction]}
  output record: {unnamed: 45, also: [annual return, production report]}
relations:
  located in: {from: [mine, company], to: territory, also: [in, based in]}
  operated by: {from: mine, to: company, optional: yes, also: [operator, run by]}
  yields: {from: mine, to: mineral, most: 3, also: [produces, source of]}
  owns: {from: company, to: company, most: 2, also: [parent of, has subsidiary]}
  depth: {from: mine, number: [40, 3800], also: [metres deep, deepest level]}
  number of workers: {from: [mine, company], number: [20, 9000], also: [workforce, staff]}
  opened: {from: mine, year: [1880, 2005], also: [worked since, start year]}
  closed: {from: mine, year: [2006, 2024], optional: yes, also: [worked until, year shut]}
  price: {from: mineral, number: [90, 60000], also: [value per tonne, market price]}
  filed for: {from: output record, to: mine, also: [producing mine, site reported]}
  year: {from: output record, year: [2015, 2023], also: [reporting year, for year]}
  tonnes extracted: {from: output record, number: [1000, 900000], also: [tonnage, amount mined]}
  number of accidents: {from: output record, number: [0, 30], also: [incidents, accident count]}
