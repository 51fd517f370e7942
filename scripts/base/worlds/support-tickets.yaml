types:
  ticket: {names: [T-1042, T-2210, INC0077, case 318, login loop, printer jam, BUG-56, slow export, REQ 904, missing invoice], unnamed: 34, also: [support request, issue]}
  escalated ticket: {of: ticket, also: [is escalated, escalation]}
  archived ticket: {of: ticket, also: [is archived, archived]}
  agent: {names: [Nadia Karim, Joel Pike, Mei Chen, Arjun Das, Tess Walker, Morgan], unnamed: 4, also: [support rep, technician]}
  customer: {names: [Acme Foods, Brightline, Morgan, Kestrel Bank, zippy.io, Holm Dental], unnamed: 5, also: [client, account]}
  product: {names: [Payroll, CloudDrive, mobile app, Gateway 2, Billing], also: [software, service]}
  tag: {names: [security, refund, outage, password, performance], also: [label, keyword]}
relations:
  assigned to: {from: ticket, to: agent, optional: yes, also: [assignee, handled by]}
  raised: {from: customer, to: ticket, most: 7, also: [submitted, reporter of]}
  about: {from: ticket, to: product, also: [concerns, affected product]}
  tagged with: {from: ticket, to: tag, most: 3, also: [has tag, labelled]}
  blocks: {from: ticket, to: ticket, optional: yes, also: [holds up, blocker of]}
  status: {from: ticket, text: [open, pending, solved, closed], also: [state, stage]}
  priority: {from: ticket, text: [low, normal, high, urgent], also: [severity, importance]}
  created: {from: ticket, date: [2025-01-01, 2025-12-31], also: [date filed, logged on]}
  due: {from: ticket, date: [2025-01-01, 2025-12-31], also: [deadline, due date]}
  number of replies: {from: ticket, number: [0, 40], also: [comment count, responses]}
  hours spent: {from: ticket, number: [0.5, 60.0], also: [time logged, effort]}
  shift ends: {from: agent, number: [12, 23], also: [works until, end of shift]}
  customer since: {from: customer, year: [2008, 2025], also: [signup year, joined]}
  based in: {from: [agent, customer], text: [Ireland, India, Canada, Spain], also: [country, location]}
