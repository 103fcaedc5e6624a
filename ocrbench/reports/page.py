def render_report(card, summary, with_text):
    return ""
