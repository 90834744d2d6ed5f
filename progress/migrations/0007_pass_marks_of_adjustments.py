from django.db import migrations, models
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce


def keep_todays_pass_marks(apps, schema_editor):
    """Those decided each adjustment's result, so none changes."""
    scheduled = apps.get_model("accounts", "ScheduledItem").objects.filter(
        cohort=OuterRef("cohort"), item_type=OuterRef("item_type"), item_id=OuterRef("item_id")
    )
    cohort = apps.get_model("accounts", "Cohort").objects.filter(pk=OuterRef("cohort"))
    apps.get_model("progress", "Adjustment").objects.update(
        pass_mark=Coalesce(Subquery(scheduled.values("pass_mark")), Subquery(cohort.values("pass_mark")))
    )


class Migration(migrations.Migration):
    dependencies = [("progress", "0006_credentials")]

    operations = [
        migrations.AddField(
            model_name="adjustment", name="pass_mark", field=models.PositiveSmallIntegerField(default=70)
        ),
        migrations.RunPython(keep_todays_pass_marks, migrations.RunPython.noop),
    ]
