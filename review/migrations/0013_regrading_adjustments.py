import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("assess", "0013_source_version"),
        ("labs", "0013_drawing_stored_plots"),
        ("progress", "0007_pass_marks_of_adjustments"),
        ("review", "0012_scorecard_page"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="regraderow",
            name="regrade_row_has_one_result",
        ),
        migrations.AddField(
            model_name="regraderow",
            name="adjustment",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="progress.adjustment",
            ),
        ),
        migrations.AddConstraint(
            model_name="regraderow",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("adjustment", None), ("attempt__isnull", False), ("submission", None)),
                    models.Q(("adjustment", None), ("attempt", None), ("submission__isnull", False)),
                    models.Q(("adjustment__isnull", False), ("attempt", None), ("submission", None)),
                    _connector="OR",
                ),
                name="regrade_row_has_one_result",
            ),
        ),
    ]
